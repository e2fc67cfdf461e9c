"""The public functions. Each turns its keywords into settings, loads the files that it names, and calls a feature."""
