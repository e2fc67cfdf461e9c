"""fastText's training lines, such as `__label__good __label__cheap a fine meal`, as a table."""

import re
from collections.abc import Iterable

from wordfield.sources.tables.records import records_table
from wordfield.sources.tables.table import Table

# With the comma that fastText's own example scripts leave after a label.
_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+(?:,[^\s,]+)*)(?:\s*,(?!\S))?", re.IGNORECASE)


def is_labelled(lines: Iterable[str]) -> bool:
    """Whether most lines hold a label, with no table's separator straight after it."""
    marked = [(label := _LABEL.search(line)) and not re.search("[,;|]", label[1]) for line in lines if line.strip()]
    return 2 * sum(map(bool, marked)) > len(marked)


def read_labelled(name: str, lines: Iterable[str]) -> Table:
    """Give each line's `text`, and the list of its `label`s, wherever on the line they stand."""

    def record(line: str) -> dict[str, object]:
        parts = _LABEL.split(line)
        text, label = {"text": " ".join(parts[::2]).strip()}, {"label": parts[1::2] or None}
        return {**text, **label} if parts[0].strip() else {**label, **text}  # Numbered as the file has them.

    return records_table(name, map(record, filter(str.strip, lines)))
