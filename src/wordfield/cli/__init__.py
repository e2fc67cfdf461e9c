"""Parse, call the library, print. Nothing else in the package prints."""
