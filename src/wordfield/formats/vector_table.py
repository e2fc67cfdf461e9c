"""Vectors in any table: a column of words, and a column of lists or one for each dimension."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.errors import InputError, counted, listing, option_name, warn
from wordfield.base.reading import Stream
from wordfield.formats.options import LoadOptions
from wordfield.formats.rows import Rows, Stored, without_repeats
from wordfield.formats.sanity import with_whole_vectors
from wordfield.sources.tables import column_names as names
from wordfield.sources.tables.cells import FORMULA, as_text, is_number, is_vector, numbers_in
from wordfield.sources.tables.opening import read_table
from wordfield.sources.tables.table import Hints, Table

_BATCH_VALUES = 1 << 18  # Of strings. A typed format takes eight times as many.
_ID = re.compile(r"(?i:id|rank|.*[ _]id)|.*[a-z]I[dD]")  # Its numbers only tell the rows apart.
_NO_DIMENSION = re.compile(f"(?i:{names.COUNTS.pattern}|{names.ROW_NUMBERS.pattern})|{_ID.pattern}")
_NUMBERED = re.compile(r"(\D*)(\d+)")
_GUARD = re.compile(f"^'(?={FORMULA})")
_MIN_JUDGED_ROWS = 8


def read(stream: Stream, options: LoadOptions) -> Stored:
    """Read the words, their vectors, and their counts if a column has them."""
    table = read_table(stream, options, Hints([options.word_column], min_columns=2, of_numbers=True, sample_rows=30))
    word, numbers, dim = _columns(table, options)
    count = next((i for i in table.named(names.COUNTS) if i != word), word)
    rows, counts = Rows(table.name, dim, None, options.limit), []
    is_typed = table.fast_batches and not any(isinstance(cell, str) for cell in table.cells(numbers[0]))
    parse = _typed if is_typed and not table.has_lines else _parsed
    for words, matrix, cells in parse(table, [word, count, *numbers], dim, rows.room):
        rows.add(words[: rows.room], matrix[: rows.room])
        counts += cells
        if not rows.room:
            break
    known = None
    with suppress(ValueError, OverflowError):  # A frequency may be a share, which is no count.
        known = np.array([int(str(cell or 0)) for cell in counts[: len(rows)]], np.int64) if count != word else None
    stored = rows.stored(known)
    if table.has_lines and table.columns[:2] == ["word", "d0"]:  # As we write it.
        stored = stored._replace(words=[_GUARD.sub("", one) if one[:1] == "'" else one for one in stored.words])
    are_row_numbers = names.ROW_NUMBERS.fullmatch(table.columns[word].lower()) and stored.words[:2] == ["0", "1"]
    if are_row_numbers and options.word_column is None and 2 * sum(table.columns[i].isalpha() for i in numbers) > dim:
        raise InputError(
            f"{table.name} seems to have a word in each column, such as {table.columns[numbers[0]]!r}. Transpose it; "
            f"or if the rows' numbers are the words, set {option_name('word_column', word + 1)}."
        )
    return without_repeats(table.name, stored if table.has_names else with_whole_vectors(table.name, stored))


def _parsed(table: Table, indices: list[int], dim: int, limit: int) -> Iterator[tuple[list[str], Floats, list[Any]]]:
    """Yield batches of words, vectors and counts from a format that holds strings."""
    rows = islice((row for row in table.numbered(indices) if row[1] or any(row[3:])), limit)
    while batch := list(islice(rows, max(_BATCH_VALUES // dim, 1))):
        with np.errstate(over="ignore"):  # Too large a number is reported as infinity.
            try:
                matrix = np.fromiter(map(float, chain.from_iterable(row[3:] for row in batch)), np.float32)
                matrix = matrix.reshape(len(batch), dim)
            except (ValueError, TypeError):
                matrix = np.array([_vector(table, row, dim) for row in batch], np.float32)
        words = [(word := as_text(row[1])).strip(" ") or word for row in batch]
        yield words, matrix, [row[2] for row in batch]


def _vector(table: Table, row: Sequence[Any], dim: int) -> list[float]:
    cells = numbers_in(row[3]) if len(row) == 4 and (dim > 1 or isinstance(row[3], list)) else row[3:]
    if len(cells) == dim:
        with suppress(ValueError):
            return [float(str(cell).replace(",", ".")) for cell in cells]
    raise InputError(f"{table.place(row[0])}: expected a word and {counted(dim, 'number')}. Mend or remove it.")


def _typed(table: Table, indices: list[int], dim: int, limit: int) -> Iterator[tuple[list[str], Floats, list[Any]]]:
    """Yield the same from Parquet, with no Python for each number."""
    import polars as pl

    for words, counts, *numbers in table.batches(indices, min(max(8 * _BATCH_VALUES // dim, 1), limit)):
        if (is_blank := words.is_null() | numbers[0].is_null()).any():
            warn(f"{table.name}: left out {counted(int(is_blank.sum()), 'row')} with no word or no vector.")
            words, counts, *numbers = (column.filter(~is_blank) for column in (words, counts, *numbers))
        try:
            is_list = numbers[0].dtype.is_nested()
            values = numbers[0].cast(pl.Array(pl.Float32, dim)) if is_list else pl.DataFrame(numbers).cast(pl.Float32)
        except pl.exceptions.PolarsError:
            raise InputError(f"{table.name}: not every row has {counted(dim, 'number')}. Mend the others.") from None
        yield words.cast(pl.String).to_list(), values.to_numpy(), counts.to_list()


def _columns(table: Table, options: LoadOptions) -> tuple[int, list[int], int]:
    """Return the column of words, the columns of the vectors, and the dimension."""
    columns = {i: [cell for cell in table.cells(i) if cell not in (None, "")] for i in range(len(table.columns))}
    inner = {i: numbers_in(cells[0]) for i, cells in columns.items() if cells and is_vector(cells[0])}
    inner = {i: numbers for i, numbers in inner.items() if i not in table.named(names.WORDS)}
    lists = [i for i, numbers in inner.items() if "." in str(numbers)] or list(inner)  # Beside a list of token ids
    values = {i: [str(cell) for cell in cells] for i, cells in columns.items() if cells and i not in inner}
    texts = [i for i, cells in values.items() if not is_number(cells[-1]) or not is_number(cells[0])]
    texts = [i for i in texts if 2 * sum(map(is_number, values[i])) <= len(values[i])]
    whole = [i for i, cells in values.items() if all(cell.strip().lstrip("+-").isdecimal() for cell in cells)]
    unused = [i for i, name in enumerate(table.columns) if _NO_DIMENSION.fullmatch(name)]
    if options.word_column is not None:
        words = [table.find(options.word_column)]
    else:
        words = _word_columns(table, [i for i in texts if isinstance(columns[i][0], str)], whole)
    if not table.has_names and words == [1] and values.get(0, [""])[0] in ("0", "1"):
        unused.append(0)  # The row's number.
    numbers = [i for i in values if i not in words + unused and any(map(is_number, values[i]))]
    numbers = [i for i in numbers if isinstance(columns[i][0], float)] or numbers
    is_label = table.has_names and len(numbers) == 1 and numbers[0] in whole
    is_blank = table.has_lines and not any(columns[i] for i in words)
    if len(words) != 1 or is_blank or len(lists) > 1 or not (lists or (numbers and not is_label)):
        raise InputError(
            f"{table.name} must have one column of words, and one of vectors or one for each dimension. Its columns "
            f"are {listing(table.columns)}. If one holds the words, name it with {option_name('word_column')}."
        )
    if lists:
        return words[0], lists, len(inner[lists[0]])
    run = _longest_run(table, [i for i in columns if i not in words + unused] if table.has_names else numbers)
    fractions = [i for i in numbers if i not in whole]
    if not run and table.has_names and len(table.sample) >= _MIN_JUDGED_ROWS and 2 * len(fractions) > len(numbers):
        run = fractions
    if run and (others := [table.columns[i] for i in numbers if i not in run]):
        warn(f"{table.name}: these columns are unlike the dimensions, and are left out: {listing(others, 5)}.")
    return words[0], run or numbers, len(run or numbers)


def _word_columns(table: Table, texts: list[int], whole: list[int]) -> list[int]:
    """Take the column that is named so, or those of text, or else one of ids rather than the row's number."""
    if found := table.named(re.compile("word")) or table.named(names.WORDS, among=texts) or texts:
        return found
    ids = table.named(names.KEYS, among=whole) + [i for i in whole if _ID.fullmatch(table.columns[i])]
    return (ids + [i for i in whole if i == 0])[:1]


def _longest_run(table: Table, indices: Sequence[int]) -> list[int]:
    """Return the most columns that are named as 0, 1, 2 or d0, d1, d2 are, in the order of their numbers."""
    parts = {i: (found[1], int(found[2])) for i in indices if (found := _NUMBERED.fullmatch(table.columns[i]))}
    sizes = Counter(stem for stem, _ in parts.values())
    run = [i for i, (stem, _) in parts.items() if sizes[stem] == max(2, *sizes.values())]
    return sorted(run, key=lambda i: (list(sizes).index(parts[i][0]), parts[i][1]))  # Sorted as text, d10 precedes d2.
