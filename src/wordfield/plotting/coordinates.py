"""The numbers behind a picture, as a table."""

from pathlib import Path
from typing import Any

Coordinates = dict[str, Any]  # Columns of equal length, by name.


def write_coordinates(columns: Coordinates, path: Path) -> None:
    """Write CSV, or the other kind of table that the suffix names."""
    import polars as pl

    from wordfield.formats.frames import table_suffix, write_frames

    write_frames(path, table_suffix(path), [pl.DataFrame(columns, strict=False)])
