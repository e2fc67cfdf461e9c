"""A file's format, told from its first bytes: names mislead."""

import re
import shlex
from pathlib import Path
from typing import Literal

import numpy as np

from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError
from wordfield.base.reading import Stream
from wordfield.formats import fasttext, plain, projector, spreadsheet
from wordfield.formats.tensors import holds_tensors

Kind = Literal["tensors", "fasttext", "parquet", "word2vec-binary", "projector", "spreadsheet", "plain"]

_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_EXPORT = (
    "from gensim.utils import SaveLoad as S; import sys; m = S.load(sys.argv[1]); "
    "getattr(m, 'wv', m).save_word2vec_format('out.bin', binary=True)"
)


def sniff(stream: Stream, path: Path, decoding: Decoding) -> Kind:
    """Name the reader for a stream, or explain why it holds no vectors."""
    head = stream.head()
    if holds_tensors(head):
        return "tensors"
    if head.startswith(fasttext.MAGIC) or fasttext.is_old_model(head):
        return "fasttext"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    lines = plain.first_lines(stream, decoding)
    header = plain.HEADER.fullmatch(lines[0])
    if header and _is_binary(head, lines[1:], int(header[2])):
        return "word2vec-binary"
    if projector.holds_numbers_only(lines, path) and not header:
        return "projector"
    if not header and (problem := _known_problem(head, lines, path)):
        raise InputError(f"{stream.name} {problem}")
    return "spreadsheet" if spreadsheet.find_layout(lines) else "plain"


def _is_binary(head: bytes, lines: list[str], dim: int) -> bool:
    """Whether floats follow a header. Text may have bad rows, or words in the wrong encoding, but seldom both."""
    rows = [line for line in lines if line.strip()]
    if 2 * sum(plain.count_numbers(row) >= min(dim, 2) for row in rows) > len(rows):
        return False
    if not plain.HEADER.fullmatch(head.partition(b"\n")[0].decode("utf-8-sig", "replace")):  # UTF-16, say
        return False
    return bool(_CONTROL_BYTES.search(head)) or "\ufffd" in head[:4096].decode(errors="replace")[:1000]


def _known_problem(head: bytes, lines: list[str], path: Path) -> str | None:
    not_fetched = "The download did not fetch the vectors."
    if not head.strip() or not "".join(lines).strip():
        return f"is empty. {not_fetched}"
    if head.startswith(b"version https://git-lfs"):
        return f"is a Git LFS pointer. {not_fetched} Run `git lfs pull`."
    if re.match(r"\s*<(!doctype|html|head|\?xml|!--)", "".join(lines), re.I) and plain.count_numbers(lines[0]) < 2:
        return f"is an HTML page. {not_fetched} Use the link to the file itself."
    if _holds_doubles(head):
        return "looks like GloVe's binary output, which holds no words. Use the .txt file that GloVe wrote with it."
    if re.match(rb"\x80[\x02-\x05]", head):
        return (
            "is a pickle, as gensim's .model and .kv files are. Opening one can run code, so wordfield never does. "
            f'If you trust it, export its vectors with: python -c "{_EXPORT}" {shlex.quote(str(path))}'
        )
    if head.startswith(b"\x93NUMPY"):
        return "is a NumPy array, which holds no words. In Python, use wf.Vectors(words, numpy.load(path))."
    if head[257:262] == b"ustar":
        return "is a tar archive. Unpack it first."
    return None


def _holds_doubles(head: bytes) -> bool:
    """Whether the bytes are float64 of a likely size. Their top bytes show it, and text has no such run."""
    tops = np.frombuffer(head[:4096], np.uint8)[7::8]
    return len(tops) >= 4 and bool(np.isin(tops & 0x7F, (0, 0x3E, 0x3F, 0x40)).all() and tops.any())
