"""Labelled sentences, from any table."""

import os
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from wordfield.base.errors import InputError, SettingError, counted, listing
from wordfield.base.progress import Note, Progress
from wordfield.classifiers.label_cells import Cell, from_indicators, joined, split_labels, trim_label, without_missing
from wordfield.classifiers.label_columns import Row, labelled_rows
from wordfield.sources.options import Column
from wordfield.sources.reader import Reader, Source
from wordfield.sources.tables.cells import as_document
from wordfield.sources.tables.records import collected
from wordfield.sources.tables.table import Hints

LabelColumns = Column | Sequence[Column] | None


@dataclass(frozen=True)
class Examples:
    """Texts that are not blank, each with the labels that apply to it."""

    texts: list[str]
    labels: list[tuple[str, ...]]
    columns: tuple[str, ...] = ()  # The names of the text's column and then the labels', if there was a header.


def read_examples(
    source: Source,
    labels: Iterable[Any] | None,
    label_column: LabelColumns,
    reader: Reader,
    preferred_columns: Sequence[str] = (),
) -> Examples:
    """Read tables, (text, label) pairs, or texts with their `labels`. Count the rows that lack either.

    `preferred_columns` are the `columns` of earlier examples, taken where the user names none and a table has them.
    """
    source, labels = collected(source), collected(labels)
    label_columns = [label_column] if isinstance(label_column, str | int) else list(label_column or ())
    texts: list[str] = []
    cells: list[Cell] = []
    columns: tuple[str, ...] = ()
    if labels is not None and hasattr(labels, "columns") and not hasattr(source, "columns"):
        frame: Any = labels  # A column for each label.
        label_columns = list(map(str, frame.columns))
        source, labels = {"text": source} | {str(name): frame[name] for name in frame.columns}, None
    reader = replace(reader, hints=Hints(label_columns, preferred_columns))
    for table in reader.tables(_as_records(source, labels)):
        indices, rows = labelled_rows(table, reader.options.column, label_columns, preferred_columns)
        names = [table.columns[index] for index in indices]
        columns = columns or (tuple(names) if table.has_names else ())
        reader.progress(Note(f"{table.name}: the text is in {names[0]!r}, and the labels in {listing(names[1:])}."))
        rows = [row for row in rows if row[0] != names[0] or list(row) != names]  # Joined files repeat their header.
        texts += [_text(row[0]) for row in rows]
        cells += _label_cells(rows, names, reader.progress)
    return replace(_complete(texts, cells, reader.progress), columns=columns)


def split_cells(examples: Examples, separator: str | None, progress: Progress) -> tuple[Examples, str]:
    """Part cells that hold several labels, and return what parts them: found here if it is None, and "" for nothing."""
    parts, separator = split_labels(set(chain.from_iterable(examples.labels)), separator)
    if not parts:
        return replace(examples, labels=from_indicators(examples.labels)), separator
    if separator:
        progress(Note(f"Labels are separated by {separator!r}. To keep each cell whole, set", {"label_separator": ""}))
    labels = [tuple(part for label in row for part in parts.get(label, [label])) for row in examples.labels]
    return replace(examples, labels=from_indicators(labels)), separator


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


def _label_cells(rows: list[Row], names: list[str], progress: Progress) -> list[Cell]:
    """Return each row's labels."""
    columns = [without_missing([_labels(row[i]) for row in rows], names[i], progress) for i in range(1, len(names))]
    return columns[0] if len(columns) == 1 else joined(columns, names[1:])


def _labels(cell: object) -> Cell:
    document = as_document(cell)
    if isinstance(document, str):
        return (label,) if (label := trim_label(document)) else None
    return tuple(filter(None, map(trim_label, document)))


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
