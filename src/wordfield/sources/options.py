"""How to read: the keywords that public functions share, and the frozen object that carries them down."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import TypedDict

from wordfield.base.checks import check_integer
from wordfield.base.decoding import Decoding
from wordfield.base.errors import SettingError, option_name

Column = str | int  # A name, or a number from 1.
Strings = str | Iterable[str]

NO_DELIMITER = "\x1f"  # For one column: a character that text does not hold.
_DELIMITER_NAMES = {"\\t": "\t", "tab": "\t", "space": " ", "none": NO_DELIMITER}


class FileKeywords(TypedDict, total=False):
    """How to read a file.

    Args:
        encoding: The file's encoding, if it is not UTF-8.
        encoding_errors: What to do with bytes that do not decode, as in `bytes.decode`.
        delimiter: The character between a table's columns, or "none" for one column. By default it is detected.
        header: Whether a table has a row of column names. By default it is detected.
        sheet: The sheet of a workbook, by name or by number from 1.
        missing: The values that mean a missing cell. With "", only empty cells are missing.
    """

    encoding: str | None
    encoding_errors: str | None
    delimiter: str | None
    header: bool | None
    sheet: str | int | None
    missing: Strings | None


class FolderKeywords(FileKeywords, total=False):
    """Which files to read.

    Args:
        include: Read only those files of a folder or a zip that match a pattern such as `*.txt`.
        skip_unreadable: Go on without the files that cannot be read.
    """

    include: Strings | None
    skip_unreadable: bool | None


class SourceKeywords(FolderKeywords, total=False):
    """What to read of a source.

    Args:
        column: A table's text or items, by name or by number from 1.
    """

    column: Column | None


class EventKeywords(SourceKeywords, total=False):
    """How to read a table of events.

    Args:
        group_by: Make one sequence of the items that share a value in this column.
        order_by: Sort each sequence by the numbers or timestamps in this column.
    """

    group_by: Column | None
    order_by: Column | None


@dataclass(frozen=True)
class ReadOptions:
    """The keywords above, checked."""

    encoding: str = Decoding.encoding
    encoding_errors: str = Decoding.errors
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    missing: tuple[str, ...] | None = None
    column: Column | None = None
    include: tuple[str, ...] = ()
    skip_unreadable: bool = False
    group_by: Column | None = None
    order_by: Column | None = None
    encoding_keyword: str = Decoding.option  # For messages.

    def __post_init__(self) -> None:
        _ = self.decoding  # Refuses an unknown encoding, even where no file is read.
        for name in ("missing", "include"):
            if (given := getattr(self, name)) is not None:
                is_one = isinstance(given, str) or not isinstance(given, Iterable)
                object.__setattr__(self, name, tuple(map(str, [given] if is_one else given)))
        if self.delimiter is not None:
            delimiter = _DELIMITER_NAMES.get(str(self.delimiter).lower(), self.delimiter)
            if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n\0':
                raise SettingError(
                    f"{option_name('delimiter')} must be one character, tab, space or none, not {self.delimiter!r}."
                )
            object.__setattr__(self, "delimiter", delimiter)
        if not isinstance(self.sheet, str):
            check_integer("sheet", self.sheet, 1)
        if self.header is not None and not isinstance(self.header, bool):  # To pandas, 0 means that there is one.
            raise SettingError(f"{option_name('header')} must be True or False, not {self.header!r}.")
        if self.group_by is None and self.order_by is not None:
            raise SettingError(f"{option_name('order_by')} applies only with {option_name('group_by')}.")

    @property
    def decoding(self) -> Decoding:
        """How bytes become text."""
        return Decoding(self.encoding, self.encoding_errors, self.encoding_keyword)

    @property
    def names_a_table(self) -> bool:
        """Whether the user has said that a file is a table, whatever its suffix."""
        return self.column is not None or bool(self.delimiter or self.header)

    def given(self) -> list[str]:
        """Name the options that are not at their default."""
        values = ((one.name, getattr(self, one.name), one.default) for one in fields(self))
        return [name for name, value, default in values if (value is not None if default is None else value != default)]


@dataclass
class Layout:
    """How a collection of documents was first read, which later sources follow."""

    id_column: str = ""
    text_columns: list[str] = field(default_factory=list)
    has_own_ids: bool = False  # Rather than numbers or paths.
    per_file: bool | None = None
    numbered: int = 0  # Rows so far. No number is given twice.
