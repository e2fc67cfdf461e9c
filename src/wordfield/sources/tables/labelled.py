"""fastText's labelled lines, such as `__label__good __label__cheap a fine meal`. A label is never part of the text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from wordfield.sources.tables.records import records_table
from wordfield.sources.tables.table import Hints, Table

PREFIX = "__label__"

# With the comma that fastText's own example scripts leave after a label.
_LABELS = re.compile(r"(?<!\S)__label__([^\s,]+(?:,[^\s,]+)*)(?:\s*,(?!\S))?", re.IGNORECASE)
_BETWEEN_LABELS = re.compile(r"[,;|]__label__", re.IGNORECASE)
_QUOTED_LINE = re.compile(r'^"((?:[^"\n]|"")*+)"$', re.MULTILINE)  # As pandas saves a line that holds a comma.
_ANY_LABEL = re.compile(r'__label__(?<!\w__label__)[^\s,;|"]+(?: ?[,;|](?=\s|__label__))?[ \t]*')


def is_labelled(lines: Iterable[str]) -> bool:
    """Whether most lines hold labels, with no table's delimiter straight after them."""
    found = [_LABELS.search(_unquoted(line)) for line in lines if line.strip()]
    return 2 * sum(not re.search("[,;|]", _BETWEEN_LABELS.sub("", one[1])) for one in found if one) > len(found)


def read_labelled(name: str, lines: Iterable[str]) -> Table:
    """Give each line's `text`, and the list of its `label`s, wherever on the line they stand."""

    def record(line: str) -> dict[str, object]:
        parts = _LABELS.split(_unquoted(line))
        labels = [label for part in parts[1::2] for label in _BETWEEN_LABELS.split(part)]
        text, label = {"text": " ".join(parts[::2]).strip()}, {"label": labels or None}
        return {**label, **text} if labels and not parts[0].strip() else {**text, **label}  # Numbered as in the file.

    return records_table(name, map(record, lines), Hints())


def without_labels(text: str) -> str:
    """Remove the labels from whole lines."""
    return _ANY_LABEL.sub("", _unquoted(text)) if PREFIX in text else text


def unlabelled_blocks(blocks: Iterator[str]) -> Iterator[str]:
    """Remove the labels from a file whose first block has any. Blocks may stop anywhere, but the last ends a line."""
    first, rest = next(blocks, ""), ""
    if PREFIX not in first:
        yield from chain([first], blocks)
        return
    for block in chain([first], blocks):
        text = rest + block
        end = text.rfind("\n") + 1 or len(text)
        rest = text[end:]
        yield without_labels(text[:end])


def _unquoted(lines: str) -> str:
    return _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), lines) if '"' in lines else lines
