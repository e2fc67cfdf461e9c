"""The way in for every table in a file: choose the parser."""

import re
from pathlib import PurePath

from wordfield.base.decoding import text_lines
from wordfield.base.limits import MAX_JSON_CHARACTERS, MAX_LINE_CHARACTERS, MAX_VECTOR_LINE_BYTES
from wordfield.base.reading import Archive, Stream
from wordfield.sources.options import ReadOptions
from wordfield.sources.tables import column_names
from wordfield.sources.tables.cells import written_list
from wordfield.sources.tables.delimited import read_delimited
from wordfield.sources.tables.labelled import PREFIX
from wordfield.sources.tables.lists import find_baskets
from wordfield.sources.tables.records import read_json, read_parquet
from wordfield.sources.tables.table import Hints, Table, count_words, folded
from wordfield.sources.tables.workbooks import read_workbook

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = {*_DELIMITERS, *_JSON_SUFFIXES, ".parquet", ".xlsx"}
_PARQUET = b"PAR1\x15"
_JUDGED_BYTES = 1 << 13
# An object with a key, or a list of objects or strings. Prose may start with a bracket too.
_JSON = re.compile(r'\s*(?:(?:\[\s*)*\{\s*["\'][^\n]*?["\']\s*:|(?:\[\s*)+"(?:[^"\\\n]|\\.)*"\s*(?:,\s*"|\]\s*[,\n]))')
# One string a line, with escapes that prose lacks.
_JSON_STRINGS = re.compile(r'(?=.*\\)(?:"(?:[^"\\\n]|\\["\\/bfnrtu])*+"\n)++[^\n]*', re.DOTALL)
_NAMES = re.compile(r'(?:"?(?:\w[\w .:-]{0,30})?"?([,;|\t]))+"?\w[\w .:-]{0,30}"?')


def has_table_suffix(file: PurePath) -> bool:
    """Whether a file's name says that it is a table."""
    return any(suffix.lower() in _TABLE_SUFFIXES for suffix in file.suffixes)


def holds_table(stream: Stream, options: ReadOptions) -> bool:
    """Whether a file is a table, by its suffix or its content. Read as prose, its structure would become words."""
    if stream.suffix in _TABLE_SUFFIXES or stream.head().startswith(_PARQUET) or Archive.holds(stream):
        return True
    head = _head(stream, options)
    if _is_json(head):
        return True
    if PREFIX in head or not (lines := head.split("\n")[:-1]):
        return False
    if lines[0].startswith(("[", "(")):
        return all("," in line and written_list(line.strip()) for line in lines[:3]) and len(lines) > 1
    names = lines[0].split(found[1]) if (found := _NAMES.fullmatch(lines[0].rstrip())) and found[1] in lines[-1] else []
    if len(lines) > 1 and any(folded(name).strip('"') in column_names.TEXTS for name in names):
        return True
    if "\t" in lines[0] and len(lines) > 2 and len({line.count("\t") for line in lines}) == 1:  # A text and its labels
        columns = list(zip(*(line.split("\t") for line in lines), strict=True))
        keys = [cells for cells in columns if all(len(cell.split()) == 1 and count_words(cell) < 3 for cell in cells)]
        return len(keys) == len(columns) - 1
    delimiters = ",;" + "\t" * (" " in head and len({line.count("\t") for line in lines}) > 2)
    return ", " not in head and "; " not in head and find_baskets(lines, delimiters=delimiters) is not None


def _is_json(head: str) -> bool:
    return bool(_JSON.match(head) or _JSON_STRINGS.fullmatch(head))


def _head(stream: Stream, options: ReadOptions) -> str:
    head = stream.head()[:_JUDGED_BYTES]
    text = head.decode(options.encoding, "replace").removeprefix("\ufeff").replace("\r\n", "\n")
    return text if text.endswith("\n") or len(head) == _JUDGED_BYTES else text + "\n"


def read_table(stream: Stream, options: ReadOptions, hints: Hints) -> Table:
    """Read a workbook, Parquet, JSON, or else delimited text."""
    name, suffix = stream.name, stream.suffix
    if Archive.holds(stream):
        return read_workbook(stream, options, hints)
    if suffix == ".parquet" or stream.head().startswith(_PARQUET):
        return read_parquet(stream, hints)
    may_be_json = suffix not in _DELIMITERS and not options.delimiter
    if suffix in _JSON_SUFFIXES or (may_be_json and _is_json(_head(stream, options))):
        lines = text_lines(stream, options.decoding, MAX_JSON_CHARACTERS)
        return read_json(name, lines, hints, is_lines=suffix in _JSON_SUFFIXES[1:])
    lines = text_lines(stream, options.decoding, MAX_VECTOR_LINE_BYTES if hints.of_numbers else MAX_LINE_CHARACTERS)
    usual = ";" if hints.of_numbers else _DELIMITERS.get(suffix, ",")  # Beside semicolons, commas are decimal marks.
    return read_delimited(name, lines, usual, options, hints)
