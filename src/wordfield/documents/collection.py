"""`Collection`: the documents' ids, texts and other columns, as strings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Indices, Mask, Offsets, slices
from wordfield.base.errors import InputError, SettingError, listing, option_name, warn
from wordfield.sources.options import Layout
from wordfield.sources.tables.cells import as_written

if TYPE_CHECKING:
    from wordfield.sources.documents import Rows

Where = Mapping[str, object]  # For each column, the value to have, or a list of values.

_BATCH = 1 << 14


@dataclass(frozen=True, eq=False)
class Strings:
    """Strings as one run of UTF-8, so that a million open at once."""

    data: NDArray[np.uint8]
    offsets: Offsets

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        """Encode strings. JSON can hold half of a surrogate pair, which becomes `?`."""
        encoded = [string.encode(errors="replace") for string in strings]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)], dtype=np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Strings"]) -> "Strings":
        """Put several one after another."""
        lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        return cls(np.concatenate([part.data for part in parts]), np.cumsum(lengths, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.data[self.offsets[row] : self.offsets[row + 1]].data, "utf-8", "replace")

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self.some, slices(len(self), _BATCH)))

    def some(self, rows: slice) -> list[str]:
        """Decode a run of rows."""
        data, bounds = self.data.data, self.offsets[rows.start : rows.stop + 1].tolist()
        return [str(data[start:end], "utf-8", "replace") for start, end in pairwise(bounds)]

    def kept(self, is_kept: Mask) -> "Strings":
        """Return some of the rows."""
        lengths = np.diff(self.offsets)
        return Strings(self.data[np.repeat(is_kept, lengths)], np.append(0, np.cumsum(lengths[is_kept])))

    @cached_property
    def categories(self) -> tuple[dict[str, int], NDArray[np.int32]]:
        """A number for each value, in any letter case, and each row's number."""
        numbers: dict[str, int] = {}
        rows = (numbers.setdefault(value.strip().casefold(), len(numbers)) for value in self)
        return numbers, np.fromiter(rows, np.int32, len(self))


@dataclass(frozen=True, eq=False)
class Collection:
    """Named columns, of which the layout says which hold the ids and the text."""

    columns: dict[str, Strings]
    layout: Layout

    @classmethod
    def of(cls, batches: Iterable["Rows"], layout: Layout) -> "Collection":
        """Store rows as they are read."""
        parts = [cls({name: Strings.of(cells) for name, cells in rows.items()}, layout) for rows in batches]
        if not any(map(len, parts)):
            raise InputError("There is no document with any text. Check the files and the column.")
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence["Collection"]) -> "Collection":
        """Put several one after another, with empty cells where one lacks a column. Refuse a repeated id."""

        def column(name: str) -> Strings:
            own = (part.columns[name] if name in part.columns else Strings.of([""] * len(part)) for part in parts)
            return Strings.joined(list(own))

        layout = parts[-1].layout
        names = dict.fromkeys(chain(*(part.columns for part in parts), layout.text_columns))
        whole = cls({name: column(name) for name in names}, layout)
        if len(whole.rows) < len(whole):
            repeated = list(dict.fromkeys(one for row, one in enumerate(whole.ids) if whole.rows[one] != row))
            raise InputError(
                f"Each id must be different, but there is more than one {listing(repeated, 5)}. "
                f"To replace a document, remove it first. In a table, check {option_name('id_column')}."
            )
        return whole

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def ids(self) -> Strings:
        """Each document's id."""
        return self.columns[self.layout.id_column]

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each id."""
        return dict(zip(self.ids, range(len(self)), strict=True))

    def find(self, ids: Iterable[object]) -> Indices:
        """Return the rows of ids, which may be given as numbers."""
        asked = [as_written(one).strip() for one in ids]
        if unknown := [one for one in asked if one not in self.rows]:
            examples = f" Its ids are such as {listing(self.ids.some(slice(0, 2)))}." * bool(self)
            raise InputError(f"The index has no document {listing(unknown, 5)}.{examples}")
        return np.array([self.rows[one] for one in asked], np.intp)

    def text(self, row: int) -> str:
        """Return a document's text: that of each of its columns, on lines of their own."""
        return "\n".join(filter(None, (self.columns[name][row] for name in self.layout.text_columns)))

    def texts(self) -> Iterator[str]:
        """Yield every document's text."""
        first, *others = (self.columns[name] for name in self.layout.text_columns)
        return ("\n".join(filter(None, parts)) for parts in zip(first, *others, strict=True)) if others else iter(first)

    def others(self, row: int) -> dict[str, str]:
        """Return the rest of a document's cells."""
        own = self.layout.id_column, *self.layout.text_columns
        return {name: cells[row] for name, cells in self.columns.items() if name not in own}

    def kept(self, is_kept: Mask) -> "Collection":
        """Return some of the documents."""
        return Collection({name: cells.kept(is_kept) for name, cells in self.columns.items()}, self.layout)

    def matching(self, where: Where) -> Mask:
        """Return which documents have one of the values in each of the columns, in any letter case."""
        if not isinstance(where, Mapping):
            raise SettingError(f'where= takes a dict such as {{"status": "open"}}, not {where!r}.')
        names = {name.casefold(): name for name in self.columns} | {name: name for name in self.columns}
        matches = np.ones(len(self), bool)
        for asked, value in where.items():
            if not (name := names.get(asked) or names.get(str(asked).strip().casefold())):
                raise SettingError(f"The index has no column {asked!r}. It has {listing(list(self.columns))}.")
            numbers, rows = self.columns[name].categories
            values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            wanted = [as_written(one).strip().casefold() for one in values]
            if absent := [one for one in wanted if one not in numbers]:
                warn(f"No document has {listing(absent, 5)} in {name!r}, which holds {listing(list(numbers), 5)}.")
            matches &= np.isin(rows, [numbers[one] for one in wanted if one in numbers])
        return matches
