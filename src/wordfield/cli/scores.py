"""Words with their scores, and whatever else is known: intervals, recurrence and counts."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from typer import Option

from wordfield.base.errors import counted
from wordfield.cli.console import print_rows, tell

MinCount = Annotated[int | None, Option(metavar="N", help="List only words that were seen N times.")]
Confidence = Annotated[float, Option(metavar="LEVEL", help="The level of the intervals, for a model with repeats.")]


def print_scores(entries: Sequence[Mapping[str, Any]], confidence: float) -> None:
    """Print a row for each word. The word and its score always come first."""
    if any("low" in entry for entry in entries):
        tell(f"Intervals are at {100 * confidence:g}%.")
    has_counts, rows = any("count" in entry for entry in entries), []
    for entry in entries:
        rows.append(row := [entry["word"], f"{entry['score']:.4f}"])
        if "low" in entry:
            row.append(f"{entry['low']:.4f} to {entry['high']:.4f}")
        if "recurs" in entry:
            row.append(f"in {entry['recurs']:.0%} of repeats")
        if has_counts:
            row.append(counted(entry.get("count", 0), "use"))
    print_rows(rows)
