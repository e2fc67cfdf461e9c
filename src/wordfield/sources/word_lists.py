"""The user's dictionary and stop words, from a file or from Python."""

import ast
import csv
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wordfield.base.checks import check_integer
from wordfield.base.decoding import Decoding, read_text
from wordfield.base.errors import InputError, SettingError, option_name, warn
from wordfield.base.han import has_han
from wordfield.base.reading import Archive, open_stream
from wordfield.sources.files import has_table_suffix
from wordfield.sources.not_text import check_is_text
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader
from wordfield.sources.tables.table import Table, are_ids
from wordfield.sources.word_tables import (
    COUNTS,
    IDS,
    ITEMS,
    JUDGED_ROWS,
    LIST_HINTS,
    NAMES,
    WORDS,
    Listed,
    find_header,
    listed_columns,
    named,
    unclear,
)

Term = tuple[str, int | None]  # With its frequency, if the dictionary gives one.
WordList = str | os.PathLike[str] | Iterable[Any]

_MAX_FREQUENCY = 10**9
_PHRASE_WORDS = 3  # Where lines average more words than this, they are no phrases.
_QUOTED = re.compile(r'"(.+?)"(?:[\s,;]+"?(\d+)"?)?(?:[\s,;]+"?\w+"?)?')
# jieba's line: a term, then a frequency and a part of speech, either of which may be left out.
_JIEBA_LINE = re.compile(r"(.+?)(?:(?:[\s;]+|,\s*)([0-9]+))?(?:[\s,;]+([A-Za-z_]+))?")
_TAGS = re.compile(r"[a-z]|eng|n(?:rfg|r[1-2jft]?|[gstwxz])|[adgmrtvz]g|a[dn]|df|mq|r[rz]|u[dgjlvz]|v[dinq]")
# Between terms: no comma inside `1,3-diene` or `N,N-dimethyl`, and none before a frequency or a part of speech.
_BETWEEN_TERMS = re.compile(
    rf"(?!(?<=\d),\d|(?<=\b[A-Z]),[A-Z]\b)[,;，；、]\s*+(?!(?:\d+|{_TAGS.pattern})(?:$|[\s,;]))"
)
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
# Quoted words as a program holds them: in brackets, or with commas between them.
_PRINTED = re.compile(rf"[\w =]*[\[{{(]+\s*(?:{_STRING}[\s,]*)+[\]}})]+|{_STRING},\s*(?:{_STRING}[\s,]*)+")
# A mark alone is a stop word, and so is a hashtag. Snowball's lists have `word | comment`.
_COMMENT = re.compile(r"(?:[#|]|//)++(?:\s.*\w|\w+\W+\w).*|(\S+(?: \w+)*)\s+[#|](?:\s(?=.*\w)[^#|]*)?")
_CSV_CELL = re.compile(r'"(?:[^"]|"")+"')
_ONE_ENTRY = re.compile(rf"{_CSV_CELL.pattern}|[^\w\s]+")  # Whatever commas it holds.
_LONG_GAP = re.compile(r"([\s,;:]{50})[\s,;:]+")  # The patterns above would take quadratic time on one.
_COUNTED = (re.compile(r"(.*?\S)[\s,;:]+\d[\d.]*"), re.compile(r"\d+[\s,;.]+(.+)"))


class _Utf8(Decoding):
    """Lists are UTF-8, as jieba's are, whatever the text is in."""

    def failure(self, place: str, error: UnicodeError) -> InputError:
        return InputError(f"{place}: not valid UTF-8. Save the list as UTF-8: --encoding applies to the text alone.")


class _ListOptions(ReadOptions):
    decoding = _Utf8()


def read_dictionary(source: WordList) -> tuple[Term, ...]:
    """Return each term with its frequency, if it has one. Strings given in Python are terms as they stand."""
    if listed := _from_table(source, of_ids=False, is_grid_a_table=True):
        terms = dict(listed)
    elif isinstance(source, str | os.PathLike) and (words := _printed(lines := _lines(source)) or _parted(lines)):
        terms = dict.fromkeys(words)
    elif isinstance(source, str | os.PathLike):
        has_frequencies = all(re.search(r"[\s,;]\d+$", line) for line in lines) or any(
            _term(line, False)[1] is not None for line in lines
        )
        terms = dict(_term(line, has_frequencies) for line in lines)
    else:
        terms = dict.fromkeys(_strings(source, "dictionary"))
        for term, frequency in source.items() if isinstance(source, Mapping) else ():
            check_integer("dictionary", frequency, 0)
            terms[term] = frequency
    return tuple((term, count and min(int(count), _MAX_FREQUENCY)) for term, count in terms.items() if term.strip())


def _parted(lines: list[str]) -> list[str]:
    """Return the terms of a list that parts them by commas. In any other, a comma is rare and belongs to its term."""
    if len(_BETWEEN_TERMS.findall("\n".join(lines))) < len(lines):
        return []
    parts = [[line] if _QUOTED.fullmatch(line) else _BETWEEN_TERMS.split(line) for line in lines]
    pairs = sum(len(some) == 2 and ", " in line for line, some in zip(lines, parts, strict=True))
    if pairs > 1 and 2 * pairs > len(lines):  # Such as `Arthritis, Rheumatoid` and `Acme, Inc.`
        return []
    if any("\t" in line for line in lines) or any(_term(some[-1], False)[1] is not None for some in parts):
        return []
    return [part.strip(' "') for some in parts for part in some]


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
    if listed := _from_table(source, are_ids, is_grid_a_table=False):
        return tuple(sorted(dict(listed)))
    if not isinstance(source, str | os.PathLike):
        return tuple(sorted(set(_strings(source, "stop_words"))))
    lines = _lines(source)
    lines = _without_comments(lines, are_ids) or lines
    words = _printed(lines) or (lines if are_ids else _stop_words(lines))  # An id may hold commas and spaces.
    return tuple(sorted(set(map(_unquoted, filter(None, words)))))


def _unquoted(word: str) -> str:
    return word[1:-1].replace('""', '"') if _CSV_CELL.fullmatch(word) else word


def _without_comments(lines: list[str], are_ids: bool) -> list[str]:
    if are_ids:
        return [line for line in lines if not line.startswith("# ")]
    return list(filter(None, (found[1] if (found := _COMMENT.fullmatch(line)) else line for line in lines)))


def _stop_words(lines: list[str]) -> list[str]:
    for counted in _COUNTED if len(lines) > 1 else ():
        words = [found[1] for found in map(counted.fullmatch, lines) if found]
        if len(words) == len(lines) and len(set(words)) == len(set(lines)):  # `table 1` and `table 2` have no counts.
            lines = words
    is_running = len(lines) == 1 or sum(len(line.split()) for line in lines) > _PHRASE_WORDS * len(lines)
    is_spaced = is_running and not re.search("[,;，、] ?\\w", "\n".join(lines))
    between = re.compile(r"\s+" if is_spaced else r"\s*[,;，、\t]\s*")
    parts = [[line] if len(lines) > 1 and _ONE_ENTRY.fullmatch(line) else between.split(line) for line in lines]
    return [word for line, some in zip(lines, parts, strict=True) for word in (some if any(some) else [line])]


def _printed(lines: list[str]) -> list[str]:
    """Return the words of a list that was printed by a program, or copied from one."""
    text = " ".join(lines)
    try:
        return list(map(ast.literal_eval, re.findall(_STRING, text))) if _PRINTED.fullmatch(text) else []
    except (SyntaxError, ValueError):
        return []


def _from_table(source: WordList, of_ids: bool, is_grid_a_table: bool) -> list[Term]:
    """Read a data frame, a workbook, Parquet, JSON, or CSV with a header. Return nothing for any other list."""
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
        if not _is_table(source, of_ids, is_grid_a_table):
            return []
    elif not hasattr(source, "columns"):
        return []
    tables = Reader(_ListOptions(), hints=LIST_HINTS).tables(source)
    terms = [term for table in tables for term in _table_terms(table, of_ids)]
    if not terms:
        raise InputError(f"{source if isinstance(source, Path) else 'The table'} holds no words. Put one in each row.")
    return terms


def _is_table(path: Path, of_ids: bool, is_grid_a_table: bool) -> bool:
    if not has_table_suffix(path):
        return False
    with open_stream(path) as stream:
        if stream.suffix not in (".csv", ".tsv", ".tab") or Archive.holds(stream):
            return True
        lines = stream.head().decode("utf-8-sig", "replace").splitlines()[:JUDGED_ROWS]
    rows = [next(csv.reader([re.sub("[;\t]", ",", line[:1000])], skipinitialspace=True)) for line in lines]
    if (start := find_header(rows, of_ids)) is not None:
        return any(lines[start + 1 :])
    widths = [sum(map(bool, row)) for row in rows if any(row)]
    return is_grid_a_table and len(widths) > 1 and 2 * sum(width > 1 for width in widths) > len(widths)


def _table_terms(table: Table, of_ids: bool) -> list[Term]:
    if not (columns := listed_columns(table, of_ids)):
        return []
    words = _column_of_words(table, columns, of_ids)
    # With no header, a frequency follows its term, as in jieba's files.
    following = [one for one in columns[columns.index(words) + 1 :][:1] if one.name.startswith("column ")]
    counts = next((one.cells for one in named(columns, COUNTS) + following), [""] * len(words.cells))
    numbers = (re.fullmatch(r"(\d{1,18})(?:[.,]0)?", count.strip()) for count in counts)
    pairs = zip((" ".join(cell.split()) for cell in words.cells), numbers, strict=True)
    return [(word, int(number[1]) if number else None) for word, number in pairs if word]


def _column_of_words(table: Table, columns: list[Listed], of_ids: bool) -> Listed:
    """Go by the header, or else take the first column that holds neither numbers nor categories."""
    if len(columns) == 1 and not named(columns, COUNTS):
        return columns[0]
    wordy = [one for one in columns if not one.holds_numbers]
    labelled = named(columns, ITEMS, WORDS, IDS) if of_ids else named(wordy, WORDS, NAMES)
    varied = [
        one for one in wordy if 2 * len(set(one.cells)) > len(one.cells) and not all(map(_TAGS.fullmatch, one.cells))
    ]
    fitting = labelled or varied or wordy
    if not fitting or (len(fitting) > 1 and not labelled and are_ids(fitting[0].cells)):
        raise unclear(table, fitting or columns, "word")
    if len(fitting) > 1:
        warn(f"{table.name}: took the words in {fitting[0].name!r}. To take others, give only them the header 'word'.")
    return fitting[0]


def _lines(path: str | os.PathLike[str]) -> list[str]:
    """Return a list's lines, without the empty cells that a spreadsheet leaves beside them."""
    with open_stream(Path(path).expanduser()) as stream:
        check_is_text(stream)
        text = read_text(stream, _Utf8()).replace("\ufeff", "")
    lines = [_LONG_GAP.sub(r"\1", line.rstrip(",; \t") or line) for line in map(str.strip, text.split("\n")) if line]
    if not lines:
        raise InputError(f"{path} holds no words. Put one on each line.")
    return lines


def _strings(source: Iterable[Any], name: str) -> list[str]:
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise SettingError(f"{option_name(name)} must be a file or a list of words, not {type(source).__name__}.")
    words = list(source)
    if wrong := [word for word in words if isinstance(word, os.PathLike | tuple | list | bytes)]:
        raise SettingError(f"{option_name(name)} must be one file or a list of words, but it holds {wrong[0]!r}.")
    return list(map(str, words))
