"""Cutting work into batches, so that it takes bounded memory."""

from collections.abc import Iterator


def slices(count: int, size: int) -> Iterator[slice]:
    """Cut so many rows into runs of a size. The last may be shorter."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
