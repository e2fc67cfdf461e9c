"""Binary records: a word, one closing byte, then a fixed number of bytes."""

import re
from collections.abc import Iterator

from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError
from wordfield.base.limits import MAX_WORD_BYTES
from wordfield.base.reading import Stream


def read_records(stream: Stream, closer: bytes, size: int, most: int) -> Iterator[tuple[list[bytes], bytes]]:
    """Yield batches of words with their joined data, and stop right after the last record wanted."""
    # The second choice takes an unfinished record in one step, so that it is not searched for others.
    pattern = re.compile(rb"([^%b]*+)[%b](.{%d})|(.+)" % (closer, closer, size), re.DOTALL)
    rest = b""
    while most and (fresh := stream.head()):
        parts = pattern.split(rest + fresh, most)
        rest = parts.pop()
        if parts[-1] is not None:
            rest = parts[-1]
            del parts[-4:]
        most -= len(parts) // 4
        stream.file.read(len(fresh) if most else len(fresh) - len(rest))
        yield parts[1::4], b"".join(parts[2::4])
        if most and len(rest) > size + MAX_WORD_BYTES:
            raise InputError(f"{stream.name} is damaged: a word runs for over {MAX_WORD_BYTES:,} bytes.")
    if most and rest.strip(b"\r\n"):
        raise EOFError


def decode_words(name: str, words: list[bytes], closer: bytes, rows_before: int, decoding: Decoding) -> list[str]:
    """Decode words, which cannot hold the byte that closed them, all at once."""
    joined = closer.join([b"", *words])
    try:
        decoded = joined.decode(decoding.codec, decoding.errors).split(closer.decode())[1:]
    except UnicodeDecodeError as error:
        raise decoding.failure(f"{name}, row {rows_before + joined.count(closer, 0, error.start):,}", error) from None
    if len(decoded) != len(words):
        raise decoding.failure(name, UnicodeError("its separators are single bytes"))
    return decoded
