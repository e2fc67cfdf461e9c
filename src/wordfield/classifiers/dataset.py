"""Labelled sentences, from any table."""

import os
from collections import Counter
from collections.abc import Container, Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter
from typing import Any

from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, warn
from wordfield.base.progress import Note, Progress
from wordfield.classifiers.label_cells import Cell, from_indicators, joined, split_labels, trim_label
from wordfield.sources.options import Column
from wordfield.sources.reader import Reader, Source
from wordfield.sources.tables import column_names
from wordfield.sources.tables.cells import AMBIGUOUS, MISSING, as_document, as_text, missing_values
from wordfield.sources.tables.labelled import without_labels
from wordfield.sources.tables.lists import list_parser
from wordfield.sources.tables.records import collected
from wordfield.sources.tables.table import Hints, Table, folded

LabelColumns = Column | Sequence[Column] | None

_STRAY_SHARE = 0.001  # So few blank texts are in any large table, and no text is lost with them.


@dataclass(frozen=True)
class Examples:
    """Texts that are not blank, each with the labels that apply to it."""

    texts: list[str]
    labels: list[tuple[str, ...]]
    columns: tuple[str, ...] = ()  # The text's and then the labels', if a header or the user named them.
    rows: Sequence[int] = ()  # Each one's number in the table, from 1.


def read_examples(
    source: Source,
    labels: Iterable[Any] | None,
    label_column: LabelColumns,
    reader: Reader,
    preferred_columns: Sequence[str] = (),
    classes: Container[str] = (),
) -> Examples:
    """Read tables, (text, label) pairs, or texts with their `labels`. Count the rows that lack either.

    `preferred_columns` are the `columns` of earlier examples, taken where the user names none and a table has them.
    Their `classes` are never taken for missing values.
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
    with reader.listing_failures():
        tables = [
            (table, *_labelled_rows(table, reader.options.column, label_columns, preferred_columns))
            for table in reader.tables(_as_records(source, labels))
        ]
    for table, indices, rows in tables:
        names = [table.columns[index] for index in indices]
        columns = columns or (tuple(names) if table.has_names or reader.options.column is not None else ())
        reader.progress(Note(f"{table.name}: the text is in {names[0]!r}, and the labels in {listing(names[1:])}."))
        table.check_same_column(indices[0], preferred_columns if reader.options.column is None else ())
        parse, missing = list_parser(table.cells(indices[0])), reader.options.missing
        documents: Iterable[object] = map(itemgetter(0), rows)
        own_texts = map(str.strip, map(without_labels, map(as_text, map(parse, documents) if parse else documents)))
        texts += ["" if text in missing else text for text in own_texts] if missing else own_texts
        places = [f"{table.name}: the column {name!r}" for name in names]
        own = [_labels([row[i] for row in rows], missing, classes, places[i]) for i in range(1, len(names))]
        cells += own[0] if len(own) == 1 else joined(own, names[1:])
    return replace(_complete(texts, cells, reader.progress), columns=columns)


def split_cells(examples: Examples, separator: str | None, progress: Progress) -> tuple[Examples, str]:
    """Split cells that hold several labels, and return the separator: detected if it is None, and "" for none."""
    parts, separator = split_labels(set(chain.from_iterable(examples.labels)), separator)
    if parts and separator:
        progress(Note(f"Labels are separated by {separator!r}. To keep each cell whole, set", {"label_separator": ""}))
    split = {row: tuple(part for label in row for part in parts.get(label, [label])) for row in set(examples.labels)}
    return replace(examples, labels=from_indicators(list(map(split.__getitem__, examples.labels)))), separator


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


def _labelled_rows(
    table: Table, column: Column | None, label_columns: Sequence[Column], preferred: Sequence[str]
) -> tuple[list[int], Sequence[Sequence[object]]]:
    """Return the indices of the text's column and then the labels', and the rows of just those."""
    if len(table.columns) == 1:
        raise InputError(
            f"{table.name} has only one column. It needs one of text and one of labels, separated by a comma, "
            "semicolon or tab; or lines that start as `__label__good`."
        )
    text = [] if column is None else [table.find(column)]
    labels = [table.find(one) for one in label_columns] or table.find_all(preferred[1:], text)
    text = text or table.find_all(preferred[:1], labels)
    for names in ({"label", "labels"}, column_names.LABELS):
        found = [i for i, name in enumerate(table.columns) if folded(name) in names and i not in text]
        labels = labels or (found if len(found) == 1 else [])
    if set(text) & set(labels):
        raise InputError(f"{option_name('column')} and {option_name('label_column')} name one column of {table.name}.")
    if labels:
        indices = (text or [table.text_column(labels, preferred)]) + labels
        return indices, list(table.rows(indices))
    # All rows are judged, since in a table sorted by label the first ones have only one.
    rows = list(table.rows(range(len(table.columns))))
    indices = _columns_by_content(table, rows, text[0] if text else None)
    return indices, [(row[indices[0]], row[indices[1]]) for row in rows]


def _columns_by_content(table: Table, rows: list[Sequence[object]], text: int | None) -> list[int]:
    """Take for the labels the one other column that is mostly filled and whose values repeat."""
    values = ([str(cell).strip() for cell in cells if cell is not None] for cells in zip(*rows, strict=True))
    columns = [list(filter(None, cells)) for cells in values]
    most = max(map(len, columns))
    distinct = {i: len(set(cells)) for i, cells in enumerate(columns) if 2 * len(cells) > most}
    if text is None and len(distinct) == 2 and column_names.TEXTS.isdisjoint(map(folded, table.columns)):
        fewer, more = sorted(distinct, key=distinct.__getitem__)
        text = more if 2 * distinct[fewer] <= distinct[more] else None
    text = table.text_column() if text is None else text
    filled = [i for i in distinct if i != text]
    others = filled or [i for i, cells in enumerate(columns) if cells and i != text]
    repeating = [i for i in filled if 1 < distinct[i] <= max(len(columns[i]) / 2, min(len(columns[i]) - 1, 10))]
    if 1 not in (len(others), len(repeating)):
        raise table.unclear("labels", "label_column", repeating or others)
    return [text, (repeating or others)[0]]


def _labels(cells: list[object], missing: Sequence[str] | None, classes: Container[str], place: str) -> list[Cell]:
    """Return the labels in each cell of a column."""
    documents = [trim_label(one) if isinstance(one, str) else one for one in map(as_document, cells)]
    counts = Counter(one for one in documents if isinstance(one, str))
    for label in MISSING + AMBIGUOUS if missing is None else ():
        if label in classes:
            del counts[label]
    blanks = ["", *missing_values(counts, missing, place)]
    return [
        tuple(filter(None, map(trim_label, one))) if isinstance(one, list) else None if one in blanks else (one,)
        for one in documents
    ]


def _complete(texts: list[str], labels: list[Cell], progress: Progress) -> Examples:
    pairs = list(zip(texts, labels, strict=True))
    rows = [(text, own) for text, own in pairs if text and own is not None]
    numbers = [number for number, (text, own) in enumerate(pairs, 1) if text and own is not None]
    # A row with neither is only a gap.
    lacks = Counter("label" if text else "text" for text, own in pairs if (not text) != (own is None))
    if rows and lacks:
        parts = [f"{counted(lacks[what], 'row')} with no {what}" for what in ("text", "label") if lacks[what]]
        message = f"Left out {' and '.join(parts)}."
        if lacks["label"] or lacks["text"] > _STRAY_SHARE * len(pairs):
            warn(message)
        else:
            progress(Note(message))
    if not rows:
        raise InputError("No row has both a text and a label. Check the table, --column and --label-column.")
    return Examples([text for text, _ in rows], [own for _, own in rows], rows=numbers)
