"""Which of a table's columns hold the text and the labels."""

from collections.abc import Sequence
from dataclasses import replace

from wordfield.base.errors import InputError, listing, option_name
from wordfield.sources.options import Column
from wordfield.sources.tables.table import LABEL_NAMES, TEXT_NAMES, Table, folded

Row = Sequence[object]


def labelled_rows(
    table: Table, column: Column | None, label_columns: Sequence[Column], preferred: Sequence[str]
) -> tuple[list[int], list[Row]]:
    """Return the indices of the text's column and then the labels', and the rows cut to those."""
    if len(table.columns) == 1:
        raise InputError(
            f"{table.name} has only one column. It needs one of text and one of labels, parted by a comma, "
            "semicolon or tab; or lines that start as `__label__good`."
        )
    text = None if column is None else table.find(column)
    labels = [table.find(one) for one in label_columns] or _places(table, preferred[1:], [text])
    if text is None:
        text = next(iter(_places(table, preferred[:1], labels)), None)
    labels = labels or _named_label(table, text)
    if text in labels:
        raise InputError(
            f"{option_name('column')} and {option_name('label_column')} name the same column of {table.name}."
        )
    if labels:
        indices = [_text_column(table, labels) if text is None else text, *labels]
        return indices, list(table.rows(indices))
    # All rows are judged, since in a table sorted by label the first ones have only one.
    rows = list(table.rows(range(len(table.columns))))
    indices = _judge(table, rows, text)
    return indices, [(row[indices[0]], row[indices[1]]) for row in rows]


def _places(table: Table, wanted: Sequence[str], taken: Sequence[int | None]) -> list[int]:
    """Return the indices of some columns, if the table has each of them once and none is taken."""
    found = [[i for i, name in enumerate(table.columns) if folded(name) == folded(one)] for one in wanted]
    return [some[0] for some in found] if all(len(some) == 1 and some[0] not in taken for some in found) else []


def _named_label(table: Table, text: int | None) -> list[int]:
    names = {i: folded(name) for i, name in enumerate(table.columns) if i != text}
    for known in ({"label", "labels"}, LABEL_NAMES):
        if len(found := [i for i, name in names.items() if name in known]) == 1:
            return found
    return []


def _text_column(table: Table, others: Sequence[int]) -> int:
    """Find the text, with the other columns blanked."""
    rest = [i for i in range(len(table.columns)) if i not in others]
    if len(rest) == 1:
        return rest[0]
    sample = [[None if i in others else cell for i, cell in enumerate(row)] for row in table.sample]
    return replace(table, sample=sample).text_column()


def _judge(table: Table, rows: list[Row], text: int | None) -> list[int]:
    """Take for the labels the one other column that is mostly filled and whose values repeat."""
    columns = [[value for cell in cells if (value := _value(cell))] for cells in zip(*rows, strict=True)]
    most = max(map(len, columns))
    distinct = {i: len(set(cells)) for i, cells in enumerate(columns) if 2 * len(cells) > most}
    if text is None and len(distinct) == 2 and not any(folded(table.columns[i]) in TEXT_NAMES for i in distinct):
        fewer, more = sorted(distinct, key=distinct.__getitem__)
        text = more if 2 * distinct[fewer] <= distinct[more] else None
    text = table.text_column() if text is None else text
    filled = [i for i in distinct if i != text]
    others = filled or [i for i, cells in enumerate(columns) if cells and i != text]
    repeating = [i for i in filled if 1 < distinct[i] <= max(len(columns[i]) / 2, min(len(columns[i]) - 1, 10))]
    for candidates in (others, repeating):
        if len(candidates) == 1:
            return [text, candidates[0]]
    menu = listing([f"{i + 1} {table.columns[i]}" for i in repeating or others])
    raise InputError(
        f"It is not clear which column of {table.name} holds the labels. "
        f"Choose with {option_name('label_column')}, by name or number{f': {menu}' if menu else ''}."
    )


def _value(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
