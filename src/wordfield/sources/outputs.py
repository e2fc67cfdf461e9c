"""Recognising wordfield's own outputs, which may have been saved in a folder of text."""

import re
from contextlib import suppress
from pathlib import Path

from wordfield.base.errors import WordfieldError
from wordfield.base.reading import open_stream

_HEAD_BYTES, _TAIL_BYTES = 1 << 12, 1 << 16
_FLOAT = rb"-?\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]?\d+)"
_STARTS = [
    rb'.{4}\0{4}\{"',  # safetensors
    rb"\x93NUMPY|PK\x03\x04.{26}\w+\.npy",
    rb"\d+ \d+\n[^ \n]+ .*?(?:[\0-\x08]|[\0-\x7f][\x80-\xbf])",  # word2vec's binary, with bytes that UTF-8 text lacks
    rb"(?:\x89PNG|<\?xml).*Matplotlib",
    rb"<!doctype html>.*Content-Security-Policy\" content=\"default-src 'none'; img-src data:;",
    rb'(?:\xef\xbb\xbf)?(?:item,rank,neighbour,score\n|(?:"word",)?"d0"(?:,"d1"|,"count"|\n))',
    rb"(?:\xef\xbb\xbf)?(?:word,x,y,cluster|id,x,y,topic|true,predicted,count,share|epoch,loss(?:,perplexity)?)\n",
]
_START = re.compile(b"|".join(_STARTS), re.DOTALL)
# The head may end anywhere in a row. Numbers that people write have fewer digits, or stand one to a row.
_TEXT_VECTORS = re.compile(
    rb"(?:\d+ \d+\n|(?=[^\n]* \S+ [^\n]*\.\d{5}))"
    rb"(?:[^ \n]++(?: %b)++(?:\n|[-+ \d.e]*+\Z))++[^ \n]*+[-+ \d.e]*+" % _FLOAT
)
_PROJECTOR = re.compile(rb"%b\t%b[-+\d.e\t\n]*+" % (_FLOAT, _FLOAT))
_STATIC_MODEL_JSON = "tokenizer.json", "config.json", "modules.json"
_PARQUET_COLUMNS = (["vector"], ["word", "vector"], ["word", "vector", "count"], ["item", "rank", "neighbour", "score"])


def is_output(file: Path) -> bool:
    """Whether a file holds a model, vectors, a map or a table of neighbours, as wordfield writes them."""
    with suppress(OSError, WordfieldError):  # Whoever reads the file explains these.
        if file.name in _STATIC_MODEL_JSON and (modules := file.with_name("modules.json")).is_file():
            return b"StaticEmbedding" in _head(modules)
        if "_metadata.tsv" in file.name:
            stem = file.name.rpartition("_metadata.tsv")[0]
            others = [other for other in file.parent.iterdir() if other.name.startswith(stem) and other != file]
            return any(other.is_file() and _PROJECTOR.fullmatch(_head(other)) for other in others)
        if (head := _head(file)).startswith(b"PAR1"):
            return _parquet_columns(file) in _PARQUET_COLUMNS
        if head.startswith(b"%PDF"):
            with file.open("rb") as pdf:
                pdf.seek(max(file.stat().st_size - _TAIL_BYTES, 0))
                return b"/Creator (Matplotlib" in pdf.read()
        return bool(_START.match(head) or _TEXT_VECTORS.fullmatch(head) or _PROJECTOR.fullmatch(head))
    return False


def _head(file: Path) -> bytes:
    with open_stream(file) as stream:
        return stream.head()[:_HEAD_BYTES]


def _parquet_columns(file: Path) -> list[str]:
    import polars as pl

    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return pl.scan_parquet(file, glob=False, hive_partitioning=False).collect_schema().names()
    return []
