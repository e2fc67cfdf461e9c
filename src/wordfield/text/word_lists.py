"""The user's dictionary and stop words, from a file or from Python."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from wordfield.base.checks import check_integer, spelled
from wordfield.base.errors import InputError, SettingError
from wordfield.base.reading import Archive, Decoding, open_stream, read_text
from wordfield.text.cells import as_id
from wordfield.text.columns import Table, folded
from wordfield.text.documents import check_is_text
from wordfield.text.files import has_table_suffix
from wordfield.text.sources import Reader
from wordfield.text.tokenizers import Term, has_han

WordList = str | os.PathLike[str] | Iterable[Any]

_MOST_FREQUENCY = 10**9
_PHRASE_WORDS = 3  # Where lines average more words than this, they are no phrases.
_QUOTED = re.compile(r'"(.+?)"(?:[\s,;]+"?(\d+)"?)?(?:[\s,;]+"?\w+"?)?')
_HEADER = re.compile(r"(stop[ _-]?)?words?|terms?|tokens?|phrases?|keywords?|词|词语|词条|术语|停用词|关键词")
_COUNT_NAMES = {"frequency", "freq", "count", "词频", "频率"}
_MOST_TITLE_ROWS = 10
# jieba's line: a term, then a frequency and a part of speech, either of which may be left out.
_JIEBA_LINE = re.compile(r"(.+?)(?:(?:[\s;]+|,\s*)([0-9]+))?(?:[\s,;]+([A-Za-z_]+))?")
_TAGS = re.compile(r"[a-z]|eng|n(?:rfg|r[1-2jft]?|[gstwxz])|[adgmrtvz]g|a[dn]|df|mq|r[rz]|u[dgjlvz]|v[dinq]")


class _Utf8(Decoding):
    """Lists are UTF-8, as jieba's are, whatever the text is in."""

    def failure(self, place: str, error: UnicodeError) -> InputError:
        return InputError(f"{place}: not valid UTF-8. Save the list as UTF-8: --encoding applies to the text alone.")


def read_dictionary(source: WordList) -> tuple[Term, ...]:
    """Return each term with its frequency, if it has one. Strings given in Python are terms as they stand."""
    if isinstance(source, str | os.PathLike) and (listed := _from_table(source)):
        terms = dict(listed)
    elif isinstance(source, str | os.PathLike):
        lines = _lines(source)
        has_frequencies = all(re.search(r"\s\d+$", line) for line in lines) or any(
            _term(line, False)[1] is not None for line in lines
        )
        terms = dict(_term(line, has_frequencies) for line in lines)
    else:
        terms = dict.fromkeys(_strings(source, "dictionary"))
        for term, frequency in source.items() if isinstance(source, Mapping) else ():
            check_integer("dictionary", frequency, 0)
            terms[term] = frequency
    return tuple((term, count and min(int(count), _MOST_FREQUENCY)) for term, count in terms.items() if term.strip())


def _term(line: str, has_frequencies: bool) -> Term:
    """Part a line into term and frequency. `heart attack`, `vitamin d` and `type 2 diabetes` are terms as a whole."""
    if quoted := _QUOTED.fullmatch(line):
        return quoted[1].replace('""', '"'), int(quoted[2][:18]) if quoted[2] else None
    first, tab, rest = line.partition("\t")
    if tab:
        count = re.match(r"\s*(\d+)", rest)
        return first.strip(), int(count[1][:18]) if count else None
    term, digits, tag = _JIEBA_LINE.fullmatch(line).groups()  # type: ignore[union-attr]
    is_tag = tag is not None and _TAGS.fullmatch(tag) is not None
    if digits is None:
        is_jiebas = tag is not None and (has_han(term) or (is_tag and tag.startswith(("n", "eng"))))
    else:  # A plain word needs no entry, so `type 2` is a term even where other lines end in a frequency.
        is_jiebas = has_han(term) or (not term.isalnum() and (is_tag or (tag is None and has_frequencies)))
    return (term, None if digits is None else int(digits[:18])) if is_jiebas else (line, None)


def read_stop_words(source: WordList, are_ids: bool) -> tuple[str, ...]:
    """Return a file's words: one a line, or many on a line, parted by commas or spaces."""
    if not isinstance(source, str | os.PathLike):
        return tuple(sorted(set(_strings(source, "stop_words"))))
    if listed := _from_table(source):
        return tuple(sorted(dict(listed)))
    words = _lines(source)
    if not are_ids:  # An id may hold commas and spaces.
        is_running = len(words) == 1 or sum(len(line.split()) for line in words) > _PHRASE_WORDS * len(words)
        is_spaced = is_running and not re.search("[,;，、] ?\\w", "\n".join(words))
        parts = [re.split(r"\s+" if is_spaced else r"\s*[,;，、\t]\s*", line) for line in words]
        words = [word for line, some in zip(words, parts, strict=True) for word in (some if any(some) else [line])]
    return tuple(sorted({re.sub(r'^"(.+)"$', r"\1", word) for word in words if word}))


def _from_table(source: str | os.PathLike[str]) -> list[Term]:
    """Read a workbook, Parquet, JSON, or a CSV file with a header such as `word`. Any other file is a list of lines."""
    path = Path(source).expanduser()
    if not has_table_suffix(path):
        return []
    with open_stream(path) as stream:
        if stream.suffix in (".csv", ".tsv", ".tab") and not Archive.holds(stream):
            lines = stream.head().decode("utf-8-sig", "replace").splitlines()[:_MOST_TITLE_ROWS]
            start = _find_header([re.split("[,;\t]", line.replace('"', "")) for line in lines])
            if start is None or not any(lines[start + 1 :]):
                return []
    terms = [term for table in Reader(decoding=_Utf8()).tables(path) for term in _table_terms(table)]
    if not terms:
        raise InputError(f"{path} holds no words. Put one in each row.")
    return terms


def _table_terms(table: Table) -> Iterator[Term]:
    # A header is judged anew: in a list of words, the first one may look like a column's name.
    rows = [[_cell(cell) for cell in row] for row in table.rows(range(len(table.columns)))]
    rows = [table.columns] * (table.columns[0] not in ("column 1", "text")) + rows
    start = _find_header(rows[:_MOST_TITLE_ROWS])
    names = [] if start is None else list(map(folded, rows[start]))
    words = next((i for i, name in enumerate(names) if _HEADER.fullmatch(name)), 0)
    counts = next((i for i, name in enumerate(names) if name in _COUNT_NAMES), None)
    for row in rows[0 if start is None else start + 1 :]:
        count = None if counts is None else re.fullmatch(r"(\d{1,18})(?:[.,]0)?", row[counts])
        if row[words]:
            yield row[words], int(count[1]) if count else None


def _cell(cell: object) -> str:
    return " ".join(str(as_id(cell)).split())


def _find_header(rows: list[list[str]]) -> int | None:
    """Return the row that names a column of words. Only titles stand above it, and a title is no single word."""
    for i, row in enumerate(rows):
        filled = [cell for cell in map(folded, row) if cell]
        if any(map(_HEADER.fullmatch, filled)) and len(filled) < _MOST_TITLE_ROWS:
            return i
        if len(filled) == 1 and filled[0].isalpha():
            break
    return None


def _lines(path: str | os.PathLike[str]) -> list[str]:
    """Return a list's lines, without the empty cells that a spreadsheet leaves beside them."""
    with open_stream(Path(path).expanduser()) as stream:
        check_is_text(stream)
        text = read_text(stream, _Utf8()).replace("\ufeff", "")
    lines = [line.rstrip(",; \t") or line for line in map(str.strip, text.split("\n")) if line]
    if not lines:
        raise InputError(f"{path} holds no words. Put one on each line.")
    return lines


def _strings(source: Iterable[Any], name: str) -> list[str]:
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise SettingError(f"{spelled(name)} must be a file or a list of words, not {type(source).__name__}.")
    words = list(source)
    if wrong := [word for word in words if isinstance(word, os.PathLike | tuple | list | bytes)]:
        raise SettingError(f"{spelled(name)} must be one file or a list of words, but it holds {wrong[0]!r}.")
    return list(map(str, words))
