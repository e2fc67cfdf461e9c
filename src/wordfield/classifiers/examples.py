"""Labelled sentences, from any table."""

import os
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from itertools import chain
from typing import Any

from wordfield.base.errors import InputError, SettingError, counted, listing
from wordfield.base.progress import Note, Progress
from wordfield.classifiers.label_columns import Row, labelled_rows
from wordfield.classifiers.labels import Cell, flagged, from_indicators, spell_label, split_labels, without_missing
from wordfield.text.cells import as_document
from wordfield.text.columns import Column
from wordfield.text.sources import Reader, Source

LabelColumns = Column | Sequence[Column] | None


@dataclass(frozen=True)
class Examples:
    """Texts that are not blank, each with the labels that apply to it."""

    texts: list[str]
    labels: list[tuple[str, ...]]


def read_examples(source: Source, labels: Iterable[Any] | None, label_column: LabelColumns, reader: Reader) -> Examples:
    """Read tables, (text, label) pairs, or texts with their `labels`. Count the rows that lack either."""
    label_columns = [label_column] if isinstance(label_column, str | int) else list(label_column or ())
    texts: list[str] = []
    cells: list[Cell] = []
    if labels is not None and hasattr(labels, "columns") and not hasattr(source, "columns"):
        frame: Any = labels  # A column for each label.
        label_columns = list(map(str, frame.columns))
        source, labels = {"text": source} | {str(name): frame[name] for name in frame.columns}, None
    for table in reader.tables(_as_records(source, labels)):
        indices, rows = labelled_rows(table, reader.column, label_columns)
        names = [table.columns[index] for index in indices]
        reader.progress(Note(f"{table.name}: the text is in {names[0]!r}, and the labels in {listing(names[1:])}."))
        rows = [row for row in rows if row[0] != names[0] or list(row) != names]  # Joined files repeat their header.
        texts += [_text(row[0]) for row in rows]
        cells += _label_cells(rows, names)
    return _complete(texts, cells, reader.progress)


def split_cells(examples: Examples, separator: str | None, progress: Progress) -> tuple[Examples, str]:
    """Part cells that hold several labels, and return what parts them: found here if it is None, and "" for nothing."""
    parts, separator = split_labels(set(chain.from_iterable(examples.labels)), separator)
    if not parts:
        return Examples(examples.texts, from_indicators(examples.labels)), separator
    if separator:
        progress(Note(f"Labels are parted by {separator!r}. To keep each cell whole, pass --label-separator ''."))
    labels = [tuple(part for label in row for part in parts.get(label, [label])) for row in examples.labels]
    return Examples(examples.texts, from_indicators(labels)), separator


def _as_records(source: Source, labels: Iterable[Any] | None) -> Source:
    if isinstance(source, str | os.PathLike) or hasattr(source, "columns") or not isinstance(source, Iterable):
        if labels is not None:
            raise SettingError("labels= goes with a list of texts. For a table, name its label_column=.")
        return source
    if isinstance(source, dict):  # Columns by name.
        if len({len(column) for column in source.values() if isinstance(column, Sized)}) > 1:
            raise InputError(f"The columns {listing(list(source))} must have the same length.")
        return [dict(zip(source, row, strict=True)) for row in zip(*source.values(), strict=True)]
    items = list(source)
    if labels is not None:
        if len(labels := list(labels)) != len(items):
            raise InputError(f"There are {counted(len(items), 'text')} but {counted(len(labels), 'label')}.")
        items = list(zip(items, labels, strict=True))
    if all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
        return [{"text": item[0], "label": item[1]} for item in items]
    return items


def _text(cell: object) -> str:
    document = as_document(cell)
    return (document if isinstance(document, str) else " ".join(document)).strip()


def _label_cells(rows: list[Row], names: list[str]) -> list[Cell]:
    """Return each row's labels. Of several columns, one of yeses and noes gives its own name."""
    columns = [without_missing([_labels(row[i]) for row in rows]) for i in range(1, len(names))]
    if len(columns) == 1:
        return columns[0]
    columns = [flagged(column, name) for column, name in zip(columns, names[1:], strict=True)]
    joined = zip(*columns, strict=True)
    return [tuple(chain.from_iterable(filter(None, row))) if set(row) != {None} else None for row in joined]


def _labels(cell: object) -> Cell:
    document = as_document(cell)
    if isinstance(document, str):
        return (label,) if (label := spell_label(document)) else None
    return tuple(filter(None, map(spell_label, document)))


def _complete(texts: list[str], labels: list[Cell], progress: Progress) -> Examples:
    rows = [(text, own) for text, own in zip(texts, labels, strict=True) if text and own is not None]
    if len(rows) < len(texts):
        no_text = texts.count("")
        counts = {"text": no_text, "label": len(texts) - len(rows) - no_text}
        parts = [f"{counted(count, 'row')} with no {what}" for what, count in counts.items() if count]
        progress(Note(f"Left out {' and '.join(parts)}."))
    if not rows:
        raise InputError("No row has both a text and a label. Check the table, --column and --label-column.")
    return Examples([text for text, _ in rows], [own for _, own in rows])
