"""One module a file format, on plain words and arrays."""
