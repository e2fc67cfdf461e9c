"""What every layer uses: errors, progress events, limits, array types, and opening and writing files."""

__version__ = "0.3.0"  # The build reads it from here.
