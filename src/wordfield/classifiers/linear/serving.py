"""`Server`: a classifier of n-grams alone at full speed. It works each word out once, and keeps the result."""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wordfield.base.arrays import Bags, Floats, Mask
from wordfield.classifiers.head import Head
from wordfield.classifiers.linear import kernels
from wordfield.classifiers.linear.compiled import CompiledScorer
from wordfield.classifiers.sentences import encoded_lines, has_known
from wordfield.classifiers.vocabulary import Vocabulary
from wordfield.compute.binding import bound

if TYPE_CHECKING:
    from wordfield.text.encoder import Encoder

_MAX_VALUES = 1 << 24  # Past so many numbers in the words' records, they are forgotten.
_MAX_CHUNKS, _CHUNK_CHARACTERS = 1 << 18, 40
_SHORT_CHARACTERS, _COMMON_WORDS = 2_000, 20_000
_IS_GUESS = (~has_known(np.arange(8))).tolist()


class _Words:
    """The hashes and records of the words seen so far. Rows are only ever added, so others may go on reading."""

    def __init__(self, scorer: CompiledScorer, vocabulary: Vocabulary) -> None:
        self._scorer, self._vocabulary = scorer, vocabulary
        self.size, self.hashes, self.records = 0, np.zeros(0, np.uint64), scorer.blank_records(0)

    def add(self, words: list[str]) -> None:
        """Give rows to new words."""
        rows = slice(self.size, self.size + len(words))
        if rows.stop > len(self.hashes):
            hashes, records = np.zeros(2 * rows.stop, np.uint64), self._scorer.blank_records(2 * rows.stop)
            hashes[: self.size], records[: self.size] = self.hashes[: self.size], self.records[: self.size]
            self.hashes, self.records = hashes, records
        self.hashes[rows] = self._vocabulary.marked_hashes(words)
        self._scorer.fill_records(words, self.hashes[rows], self.records[rows])
        self.size = rows.stop

    @property
    def is_full(self) -> bool:
        """Whether it is time to start afresh."""
        return self.records[: self.size].size > _MAX_VALUES


class _Chunks:
    """For what stands between two spaces, its words' rows as int32. It suits short texts, as `Encoder` does long."""

    def __init__(self, scorer: CompiledScorer, vocabulary: Vocabulary) -> None:
        self.words, self._tokenizer = _Words(scorer, vocabulary), vocabulary.tokenizer
        self._of_words: dict[str, bytes] = {"\n": b""}
        self._of_chunks: dict[str, bytes] = {}
        common = vocabulary.words[: min(_COMMON_WORDS, _MAX_VALUES // 4 // self.words.records.shape[1])]
        self._learn(self._split(" ".join(common)) if self._tokenizer.stops_at_spaces else [])

    def rows(self, text: str) -> bytes:
        """Return the rows of a text's tokens."""
        chunks = self._split(text)
        try:
            return b"".join(map(self._of_chunks.__getitem__, chunks))
        except KeyError:
            new = self._learn([chunk for chunk in chunks if chunk not in self._of_chunks])
            return b"".join(map(self._of_chunks.get, chunks, map(new.get, chunks)))  # type: ignore[arg-type]

    def _split(self, text: str) -> list[str]:
        text = self._tokenizer.mark_terms(text.replace("\n", " "))
        return text.split(" ") if self._tokenizer.stops_at_spaces else [text]

    def _learn(self, chunks: list[str]) -> dict[str, bytes]:
        """Work out some chunks, and return those that are not worth keeping."""
        tokens = self._tokenizer.split_lines("\n".join(chunks).encode(errors="replace").decode())
        if new := [token for token in dict.fromkeys(tokens) if token not in self._of_words]:
            self.words.add(new)
            for row, token in enumerate(new, self.words.size - len(new)):
                self._of_words[token] = row.to_bytes(4, sys.byteorder)
        unkept: dict[str, bytes] = {}
        rows, pending = [], iter(chunks)
        for token in (*tokens, "\n") if chunks else ():
            if token != "\n":
                rows.append(self._of_words[token])
                continue
            is_kept = len(chunk := next(pending)) <= _CHUNK_CHARACTERS and len(self._of_chunks) < _MAX_CHUNKS
            (self._of_chunks if is_kept else unkept)[chunk], rows = b"".join(rows), []
        return unkept


class Server:
    """Any number of threads may call it."""

    def __init__(self, scorer: CompiledScorer, vocabulary: Vocabulary, head: Head) -> None:
        self._scorer, self._vocabulary, self._head = scorer, vocabulary, head
        self._short_lock, self._long_lock = threading.Lock(), threading.Lock()
        self._long: tuple[Encoder, _Words] | None = None
        self._bound_records: Floats | None = None
        self._room = 0

    @cached_property
    def _chunks(self) -> _Chunks:
        return _Chunks(self._scorer, self._vocabulary)

    def best(self, text: str) -> tuple[int, float, bool]:
        """Return a text's likeliest label, its probability by the softmax, and whether that is a guess."""
        with self._short_lock:
            rows = self._chunks.rows(text)
            if self._chunks.words.records is not self._bound_records or len(rows) > self._room:
                rows = self._bind(text)
            label, probability, marks = self._best(memoryview(rows).cast("i"))
        return label, probability, _IS_GUESS[marks]

    def _bind(self, text: str) -> bytes:
        if self._chunks.words.is_full:
            del self._chunks
        rows, words, head = self._chunks.rows(text), self._chunks.words, self._head
        room = max(len(rows), _SHORT_CHARACTERS)
        scratch = self._scorer.scratch(len(words.records), room // 4)
        mixing = np.concatenate([head.mixing[:1].reshape(-1, len(head.bias)), head.bias[None]], dtype=np.float32)
        last = mixing, head.scorer_weights.item(), head.smoothing.item()
        self._best: Callable[[memoryview], tuple[int, float, int]] = bound(
            kernels.best_label,
            self._scorer.model,
            words.hashes,
            words.records,
            scratch,
            *last,
            memoryview(b"").cast("i"),
        )
        self._bound_records, self._room = words.records, room
        return rows

    def scores(self, texts: Sequence[str]) -> tuple[Floats, Mask]:
        """Return the n-gram scorer's scores, and which texts have no known word."""
        is_short = len(texts) < _SHORT_CHARACTERS and sum(map(len, texts)) < _SHORT_CHARACTERS
        with self._short_lock if is_short else self._long_lock:
            bags, words = self._read_short(texts) if is_short else self._read_long(texts)
            known = words.hashes, words.records
        scores, marks = self._scorer.score(bags, *known)
        return scores, ~has_known(marks)

    def _read_short(self, texts: Sequence[str]) -> tuple[Bags, _Words]:
        if self._chunks.words.is_full:
            del self._chunks
        rows = list(map(self._chunks.rows, texts))
        ids = np.frombuffer(bytearray().join(rows), np.int32)
        return (ids, np.cumsum([0, *map(len, rows)], dtype=np.int64) // 4), self._chunks.words

    def _read_long(self, texts: Sequence[str]) -> tuple[Bags, _Words]:
        from wordfield.text.encoder import Encoder

        state, self._long = self._long, None  # If this is interrupted, the next call starts afresh.
        encoder, words = state or (Encoder(self._vocabulary.tokenizer), _Words(self._scorer, self._vocabulary))
        bags = encoded_lines(encoder, texts)
        words.add(encoder.tokens.strings(np.arange(words.size, len(encoder.tokens))))
        self._long = None if words.is_full else (encoder, words)
        return bags, words
