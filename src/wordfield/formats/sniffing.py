"""A file's format, detected from its first bytes: names mislead."""

import re
from pathlib import Path
from typing import Literal

import numpy as np

from wordfield.base.errors import InputError, shell_word
from wordfield.base.reading import Archive, Stream
from wordfield.formats import fasttext, plain, projector
from wordfield.formats.options import LoadOptions
from wordfield.formats.tensors import holds_tensors
from wordfield.formats.token_table import Fetch

Kind = Literal["tensors", "fasttext", "word2vec-binary", "projector", "table", "plain"]

_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_LIST_CELL = re.compile(r'[,;|\t: ]"?(?:\w*\()?[\[({] *(?:np\.float\d+\()?-?\d*\.[-+\de]*\)?(?:, *| +)(?:np\.|-?\d)')
_NAMES = re.compile(r"[\w ]+(?:[,;|]\w+)+\s*")
_EXPORT = (
    "from gensim.utils import SaveLoad as S; import sys; m = S.load(sys.argv[1]); "
    "getattr(m, 'wv', m).save_word2vec_format('out.bin', binary=True)"
)


def sniff(stream: Stream, path: Path, beside: Fetch, options: LoadOptions) -> Kind:
    """Name the reader for a stream, or explain why it holds no vectors."""
    head = stream.head()
    if holds_tensors(head):
        return "tensors"
    if fasttext.is_floret_model(head):
        raise InputError(f"{stream.name} is a floret model, which wordfield cannot read. Use its .vec file.")
    if head.startswith(fasttext.MAGIC) or fasttext.is_old_model(head):
        return "fasttext"
    if head.startswith(b"PAR1\x15") or Archive.holds(stream):
        return "table"
    lines = plain.first_lines(stream, options.decoding)
    header = None if lines[0].strip() == "0\t1" else plain.HEADER.fullmatch(lines[0])  # pandas numbers columns so.
    if header and _is_binary(head, lines[1:], int(header[2])):
        return "word2vec-binary"
    if not plain.HEADER.fullmatch(lines[0]) and projector.holds_numbers_only(lines, path, beside):
        return "projector"
    if not header and (problem := _known_problem(head, lines, path)):
        raise InputError(f"{stream.name} {problem}")
    return "table" if not header and _is_table([line for line in lines if line.strip()], options) else "plain"


def _is_table(lines: list[str], options: LoadOptions) -> bool:
    """Whether more numbers follow a delimiter than a space, or a header stands above them. Words may hold commas."""
    delimiters = re.escape(options.delimiter or ",;|")
    number = re.compile(rf'[{delimiters}] *"?\[?[-+]?\.?\d[-+.\deE]*+(?! *[^\W\d])')
    delimited = sum(len(number.findall(line)) for line in lines)
    spaced = list(map(plain.count_numbers, lines))
    if _LIST_CELL.search("\n".join(lines)) or (_NAMES.fullmatch(lines[0]) and spaced[-1] and not spaced[0]):
        return True
    if delimited > sum(spaced) or options.delimiter == "\t":
        return delimited > 0
    is_header = options.header or not spaced[0] or re.match(r"\t|([^\t]*\t)?(0\t1|1\t2\t3\t4)\b", lines[0])
    return bool(is_header) and ("\t" in lines[-1] or lines[0].startswith('"')) and spaced[-1] > 0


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
        return "is empty. Fetch or save it again."
    if head.startswith(b"version https://git-lfs"):
        return f"is a Git LFS pointer. {not_fetched} Run `git lfs pull`."
    if re.match(r"\s*<(!doctype|html|head|\?xml|!--)", "".join(lines), re.I) and plain.count_numbers(lines[0]) < 2:
        return f"is an HTML page. {not_fetched} Use the link to the file itself."
    if _holds_doubles(head):
        return "looks like GloVe's binary output, which holds no words. Use the .txt file that GloVe wrote with it."
    if re.match(rb"\x80[\x02-\x05]", head):
        return (
            "is a pickle, as gensim's .model and .kv files are. Opening one can run code, so wordfield never does. "
            f'If you trust it, export its vectors with: python -c "{_EXPORT}" {shell_word(str(path))}'
        )
    if head.startswith(b"\x93NUMPY"):
        return "is a NumPy array, which holds no words. In Python, use wf.Vectors(words, numpy.load(path))."
    if head.startswith(b"FiFu"):
        return "is a finalfusion file, which wordfield cannot read. Convert it to word2vec's format with finalfusion."
    if head[257:262] == b"ustar":
        return "is a tar archive. Unpack it first."
    is_utf16 = re.match(rb"\xff\xfe|\xfe\xff|(?:.\0){3}|(?:\0.){3}", head, re.DOTALL)
    if b"\0" in head[:1024] and not is_utf16 and not any(map(plain.count_numbers, lines)):
        return "is in a binary format that wordfield does not know. Export its vectors in word2vec's format."
    return None


def _holds_doubles(head: bytes) -> bool:
    """Whether the bytes are float64 of a likely size. Their top bytes show it, and text has no such run."""
    tops = np.frombuffer(head[:4096], np.uint8)[7::8]
    return len(tops) >= 4 and bool(np.isin(tops & 0x7F, (0, 0x3E, 0x3F, 0x40)).all() and tops.any())
