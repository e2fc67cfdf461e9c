"""The explorer page, with its script and style."""
