"""Lists of words or ids: a dictionary, stop words, or the candidates of a query.

A line holds one entry, or several between delimiters, and quotes keep an entry whole. A comment is no entry, nor is
a count after a delimiter. Each kind of list then has one rule of its own for a line's spaces.
"""

import os
import re
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from wordfield.base.checks import check_integer
from wordfield.base.decoding import Decoding, read_text
from wordfield.base.errors import InputError, SettingError, listing, option_name, warn
from wordfield.base.han import has_han
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.reading import open_stream
from wordfield.sources.not_text import check_is_text
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader
from wordfield.sources.tables import column_names as names
from wordfield.sources.tables.cells import are_numbers, as_document, without_point, written_list
from wordfield.sources.tables.lists import are_ids
from wordfield.sources.tables.opening import has_table_suffix
from wordfield.sources.tables.table import Hints, Table, unnamed
from wordfield.sources.tables.workbooks import ALL_SHEETS

Term = tuple[str, int | None]  # With its frequency, if the dictionary gives one.
WordList = str | os.PathLike[str] | Iterable[Any]

_MAX_FREQUENCY = 10**9
_MAX_PHRASE_WORDS = 6  # A line of stop words with more is no phrase.
_OPTIONS = ReadOptions(sheet=ALL_SHEETS, encoding_keyword="")  # Lists are UTF-8, whatever the text is in.
_HINTS = Hints(usual=re.compile("|".join(one.pattern for one in (names.KEYS, names.TITLES, names.COUNTS))))
_SPECIAL = re.compile(r'[,;，；、|\t"#/]')  # A line with none of these is one entry.
# A mark alone is an entry, and so is a hashtag. Snowball's lists have `word | comment`.
_COMMENT = re.compile(r"^(?:[#|]|//)++(?:\s.*\w|\w+\W+\w).*|^([^#|]*[^\s#|])\s++[#|](?:\s[^#|]*)?$")
# In quotes, or up to a delimiter. The commas of `1,3-diene` and `N,N-dimethyl` are none.
_ENTRY = re.compile(
    r'"((?:[^"]|"")++)"(?![^\s,;，；、|])|(?=\S)((?:[^,;，；、|\t]|(?<=\d),(?=\d[\d,]*+[^\d,])|(?<=\b[A-Z]),(?=[A-Z]-))++)'
)
_TAG = re.compile(r"[a-z]|eng|n(?:rfg|r[1-2jft]?|[gstwxz])|[adgmrtvz]g|a[dn]|df|mq|r[rz]|u[dgjlvz]|v[dinq]")
_JIEBA_LINE = re.compile(r"(.+?)(?: ([0-9]{1,18}))?(?: ([A-Za-z_]+))?")  # A term, its frequency, its part of speech.
_ARROW = r"(?:[=＝][>＞》]|→| -> )"
_BETWEEN_HAN = re.compile(r"(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff])")
_ALIASES = re.compile(rf'((?:(?!{_ARROW})[^"]|"[^"]*+")++){_ARROW}(.+)')
_ALIAS_COLUMN = re.compile(r"alias(es)?|synonyms?|别名|別名|别称|別稱|同义词|同義詞")
_EMPTY_ROW = re.compile(r"\s*(?:[,;]{2,}\s*)?")
_DELIMITED = re.compile(r"(?i)\.(csv|tsv|tab|txt)(\.gz)?$")


class Entry(NamedTuple):
    """A word or a term. Its line may also be jieba's, and then `jieba` holds that reading."""

    word: str
    frequency: int | None = None
    jieba: Term | None = None
    main: str | None = None  # If the word is an alias, the term that it is read as.


class Dictionary(NamedTuple):
    """Each term with its frequency, if it has one, and each alias among them with its main term."""

    terms: tuple[Term, ...]
    aliases: tuple[tuple[str, str], ...]


def read_dictionary(source: WordList, progress: Progress = silent) -> Dictionary:
    """Read terms and their aliases. Strings given in Python are terms as they stand."""
    entries = _read(source, "dictionary", _line_terms, _OPTIONS, progress, has_columns=True)
    terms = dict(term for entry in entries for term in (entry[:2], entry.jieba) if term)
    aliases = [(entry.word, entry.main) for entry in entries if entry.main]
    for term, value in source.items() if isinstance(source, Mapping) else ():
        if isinstance(value, list | tuple | set):
            aliases += [(alias, str(term)) for alias in sorted(_strings(value, "dictionary"))]
        elif isinstance(value, str):
            raise SettingError(f"In a dictionary, {term!r} takes a frequency or a list of aliases, such as {[value]}.")
        else:
            check_integer("dictionary", value, 0)
            terms[term] = value
    terms |= {term: terms.get(term) for pair in aliases for term in pair}
    capped = tuple((term, count and min(int(count), _MAX_FREQUENCY)) for term, count in terms.items() if term.strip())
    return Dictionary(capped, _checked_aliases(aliases))


def _checked_aliases(pairs: list[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """Refuse an alias of two terms, and an alias of an alias: either is a slip."""
    pairs = list(dict.fromkeys((alias, main) for alias, main in pairs if alias.strip() and alias != main))
    mains = dict(pairs)
    for alias, main in pairs:
        if mains[alias] != main:
            raise InputError(f"In the dictionary, {alias!r} is an alias of {main!r} and of {mains[alias]!r}. Keep one.")
        if main in mains:
            raise InputError(
                f"In the dictionary, {alias!r} is an alias of {main!r}, and that of {mains[main]!r}. "
                "Give both the same main term."
            )
    return tuple(pairs)


def read_stop_words(source: WordList, of_ids: bool, progress: Progress = silent) -> tuple[str, ...]:
    """Return the words to drop, sorted."""
    read_line = _line_id if of_ids else _line_stop_words
    return tuple(sorted({one.word for one in _read(source, "stop_words", read_line, _OPTIONS, progress, of_ids)}))


def read_candidates(file: WordList, known: Container[str], options: ReadOptions, progress: Progress) -> list[str]:
    """Return a file's words, as a model has them. A line that it knows is one word, whatever it holds."""

    def read_line(line: str) -> list[Entry]:
        return [Entry(word) for word in (line, line.strip()) if word in known][:1] or _line_entries(line)

    entries = _read(file, "among", read_line, options, progress, of_ids=True, has_columns=True, known=known)
    return [word if word in known or without_point(word) not in known else without_point(word) for word, *_ in entries]


def _line_entries(line: str) -> list[Entry]:
    """Split a line at its delimiters. Marks alone, such as `,`, are an entry."""
    if not _SPECIAL.search(line := line.strip()):
        return [Entry(line)]
    line = _COMMENT.sub(r"\1", line)
    parts = [quoted.replace('""', '"') or bare.strip() for quoted, bare in _ENTRY.findall(line)]
    if not re.search(r'\w|^".+"$', line):
        return [Entry(line)] if line else []
    if not parts[0].isdecimal() and (count := re.fullmatch(r"(\d{1,18})(?:\t[a-z]+)?", "\t".join(parts[1:]))):
        return [Entry(parts[0], int(count[1]))]
    return list(map(Entry, parts))


def _line_id(line: str) -> list[Entry]:
    """Take a line as one id, which may hold commas and spaces."""
    line = line.strip().rstrip(",; \t")
    return _line_entries(line) if line.startswith(('"', "# ")) else [Entry(line)]


def _line_stop_words(line: str) -> list[Entry]:
    """Split at spaces too, where an entry is too long for a phrase."""
    entries = [(entry, entry.split()) for entry, *_ in _line_entries(line)]
    return [Entry(word) for entry, some in entries for word in (some if len(some) > _MAX_PHRASE_WORDS else [entry])]


def _line_terms(line: str) -> list[Entry]:
    """Keep `Arthritis, Rheumatoid` whole, and read aliases and jieba's lines."""
    if (sides := _ALIASES.fullmatch(line.strip())) and not line.lstrip().startswith(("# ", "//")):
        main, *others = _line_entries(sides[2]) or [Entry("")]
        if others or not main.word:
            raise InputError(f"The dictionary's line {line.strip()!r} must have one main term after its arrow.")
        aliases = _line_entries(_BETWEEN_HAN.sub(",", sides[1]))
        return [Entry(main.word), *(Entry(alias.word, main=main.word) for alias in aliases)]
    entries, line = _line_entries(line), line.strip().rstrip(",; \t")
    if len(entries) == 2 and line == f"{entries[0].word}, {entries[1].word}":
        return [Entry(line)]
    if len(entries) != 1 or entries[0].frequency is not None or line.startswith('"'):
        return entries[:1] + [entry for entry in entries[1:] if not _TAG.fullmatch(entry.word)]
    term, digits, tag = _JIEBA_LINE.fullmatch(" ".join(entries[0].word.split())).groups("")  # type: ignore[union-attr]
    is_tag, frequency = _TAG.fullmatch(tag), int(digits) if digits else None
    if digits and is_tag:
        return [Entry(term, frequency)]
    needs_entry = has_han(term) or (" " not in term and not term.isalnum() and (is_tag or not tag))
    if needs_entry and is_tag and tag.startswith(("n", "eng")):
        return [Entry(term, frequency)]
    # Nothing tells the model `小米 14` from jieba's `云计算 5`, and neither reading harms the other.
    return [Entry(entries[0].word, None, (term, frequency))] if needs_entry and (digits or tag) else entries


def _read(
    source: WordList,
    option: str,
    read_line: Callable[[str], list[Entry]],
    options: ReadOptions,
    progress: Progress,
    of_ids: bool = False,
    has_columns: bool = False,
    known: Container[str] = (),
) -> list[Entry]:
    """Read a table, a text file or a list. CSV with no header is a text file, unless the list `has_columns`."""
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
    elif not hasattr(source, "columns"):
        texts, has_aliases = _strings(source, option), read_line is _line_terms
        groups = (read_line(text) if has_aliases and _ALIASES.fullmatch(text) else [Entry(text)] for text in texts)
        return [entry for group in groups for entry in group]
    entries: list[Entry] | None = None
    if not isinstance(source, Path) or has_table_suffix(source) or options.names_a_table:
        for table in Reader(options, progress, _HINTS).tables(source):
            is_grid = has_columns and len(table.columns) > 1 and len(table.sample) > 1
            if table.has_header or is_grid or options.delimiter or not _DELIMITED.search(table.name):
                first = _header_as_entry(table, of_ids, known) if options.header is None else []
                entries = (entries or []) + first + _table_entries(table, of_ids, known)
    if entries is None and isinstance(source, Path):
        entries = _file_entries(source, read_line, options.decoding)
    entries = [entry for entry in entries or () if entry.word and entry.word not in (options.missing or ())]
    name = source if isinstance(source, Path) else "the data frame"
    if not (words := list(dict.fromkeys(entry.word for entry in entries))):
        raise InputError(f"{name} holds no words. Put one on each line.")
    examples = list(dict.fromkeys([*words[:2], max(words, key=lambda word: word.count(" ")), words[-1]]))
    progress(Note(f"Read {len(words):,} entr{'ies' if words[1:] else 'y'} from {name}, such as {listing(examples)}."))
    return entries


def _file_entries(path: Path, read_line: Callable[[str], list[Entry]], decoding: Decoding) -> list[Entry]:
    with open_stream(path) as stream:
        check_is_text(stream)
        text = read_text(stream, decoding).replace("\ufeff", "")
    code = re.sub(r"^\w+ *= *", "", text.strip())  # A list copied from a program is a format of its own.
    if len(words := written_list(f"[{code}]" if re.match(r"'[^'\s]+', *'", code) else code) or []) > 1:
        return list(map(Entry, words))
    return [entry for line in text.split("\n") if not _EMPTY_ROW.fullmatch(line) for entry in read_line(line)]


def _header_as_entry(table: Table, of_ids: bool, known: Container[str]) -> list[Entry]:
    """Return a lone column's header, if it is really an entry, as `name` among words and `ID` among states."""
    name, *others = table.columns
    if others or not (table.has_lines and table.has_names) or names.WORDS.fullmatch(name.casefold()):
        return []
    codes = [cell for cell in map(str.strip, table.cells(0)) if cell.isalpha() and cell.isupper()]
    if not of_ids or (name.isupper() and 2 * sum(len(code) == len(name) for code in codes) > len(table.sample)):
        return [Entry(name)]
    if name in known:
        raise InputError(
            f"{table.name}: {name!r} may be the header or the first entry. "
            f"Set {option_name('header', True)}, or --no-header (header=False in Python)."
        )
    return []


def _table_entries(table: Table, of_ids: bool, known: Container[str]) -> list[Entry]:
    rows = [list(map(as_document, row)) for row in table.rows(range(len(table.columns)))]
    if lists := [cell for row in rows for cell in row if isinstance(cell, list)]:
        raise InputError(f"{table.name} holds several lists, such as {listing(lists[0], 3)}. Save one list by itself.")
    columns = {i: [str(cell).strip() for cell in cells] for i, cells in enumerate(zip(*rows, strict=True))}
    if len(rows) == 1 and table.name.endswith(".json") and not table.named(names.KEYS, names.TITLES):
        columns = {0: table.columns, 1: [cells[0] for cells in columns.values()]}  # {word: frequency}
        table = replace(table, columns=unnamed(2))
    if not (columns := {i: cells for i, cells in columns.items() if any(cells)}):
        return []
    aliases = [columns.pop(i) for i in table.named(_ALIAS_COLUMN) if i in columns and len(columns) > 1 and not of_ids]
    if (words := _word_column(table, columns, of_ids, known)) in table.named(names.COUNTS):
        raise InputError(f"{table.name} holds counts, but no words beside them. Its columns are {table.menu()}.")
    counts = table.named(names.COUNTS) if table.has_names else [words + 1]  # As in jieba's files.
    numbers = map(without_point, next((columns[i] for i in counts if i in columns), [""] * len(columns[words])))
    pairs = zip(columns[words], numbers, strict=True)
    entries = [Entry(word, int(number[:18]) if number.isdecimal() else None) for word, number in pairs]
    listed = [(main, cell) for cells in aliases for main, cell in zip(columns[words], cells, strict=True) if cell]
    return entries + [Entry(alias.word, main=main) for main, cell in listed for alias in _line_entries(cell)]


def _word_column(table: Table, columns: dict[int, list[str]], of_ids: bool, known: Container[str]) -> int:
    """Narrow the columns down by the header, by the words that a model knows, and by what they hold."""
    numeric = [i for i, cells in columns.items() if are_numbers(cells)]
    usual = (names.ITEMS, names.WORDS, names.IDS) if of_ids else (names.WORDS, names.TITLES)
    named = [i for pattern in usual for i in table.named(pattern) if i in columns]
    fitting = list(columns)
    for unfit in (table.named(names.COUNTS), table.named(names.ROW_NUMBERS), numeric if named or not known else []):
        fitting = [i for i in fitting if i not in unfit or i not in numeric or (of_ids and i in named)] or fitting
    hits = {i: sum(without_point(cell) in known for cell in set(columns[i])) for i in fitting}
    fitting = [i for i in fitting if 2 * hits[i] >= max(hits.values())]
    varied = [i for i in fitting if 2 * len(set(columns[i])) > len(columns[i])]  # Categories repeat.
    first, *others = table.named(*usual, among=fitting) or varied or fitting
    if others := [i for i in others if columns[i] != columns[first] and not all(map(_TAG.fullmatch, columns[i]))]:
        doubt = f"It is not clear which column of {table.name} holds the list: {table.menu([first, *others])}."
        remedy = f"Give only the right one the header {'item' if of_ids else 'word'!r}."
        if hits[first] or are_ids(columns[first]):
            raise InputError(f"{doubt} {remedy}")
        warn(f"{doubt} The first was taken. {remedy}")
    return first


def _strings(source: Iterable[Any], option: str) -> list[str]:
    words = [source] if isinstance(source, bytes) or not isinstance(source, Iterable) else list(source)
    if wrong := [word for word in words if word is source or isinstance(word, os.PathLike | tuple | list | bytes)]:
        raise SettingError(f"{option_name(option)} must be one file or a list of words, but it has {wrong[0]!r}.")
    return list(map(str, words))
