"""`Corpus`: text read and tokenised once, as token ids and line offsets."""

import time
from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.errors import InputError, SettingError, counted, listing, warn
from wordfield.base.progress import Note, Progress, Reading, silent
from wordfield.base.reading import Decoding
from wordfield.text.columns import Column
from wordfield.text.encoder import Batch, Encoder
from wordfield.text.lexicon import Ids, Offsets, with_room
from wordfield.text.sources import Reader, Source
from wordfield.text.spool import spool
from wordfield.text.tokenizers import Tokenizer, TokenizerName, count_han, has_han


class Corpus:
    """Text as numbers, ready to be trained on any number of times.

    `source` is a path (file, folder or `-`), an iterable of `Path`s, a data frame, or an iterable of
    strings or of token lists. Line i holds the tokens `ids[offsets[i] : offsets[i + 1]]`. The token with
    id k is `spell([k])[0]` and occurs `counts[k]` times. With `punctuation`, the `words` tokenizer keeps
    punctuation and emoji, as it does for a language model.
    """

    def __init__(
        self,
        source: Source,
        *,
        tokenizer: TokenizerName = "words",
        keep_case: bool = False,
        punctuation: bool = False,
        column: Column | None = None,
        encoding: str = Decoding.encoding,
        encoding_errors: str = Decoding.errors,
        progress: Progress = silent,
    ) -> None:
        started = time.perf_counter()
        chosen = Tokenizer(tokenizer, keep_case, punctuation and tokenizer == "words")
        reader = Reader(column, Decoding(encoding, encoding_errors), tokenizer == "whitespace", progress)
        encoder = Encoder(chosen)
        self._encoder = encoder
        self._store(
            encoder.encode(reader.read(source)), lambda size: progress(Reading(size, time.perf_counter() - started))
        )
        self.tokenizer = chosen if encoder.saw_text else Tokenizer("whitespace")
        self.phrases: list[tuple[str, str]] = []  # Pairs that were joined into single tokens.
        progress(Note(f"Read {self} in {time.perf_counter() - started:.1f} s."))

    def _store(self, batches: Iterable[Batch], report: Callable[[int], None]) -> None:
        counts = np.zeros(0, np.int64)
        with spool(np.int32) as ids, spool(np.int64) as offsets:
            offsets.append(np.zeros(1))
            for batch, line_ends in batches:
                offsets.append(ids.size + line_ends)
                ids.append(batch)
                counts = with_room(counts, len(self._encoder.tokens))
                np.add.at(counts, batch, 1)
                report(ids.size)
            self.ids: Ids = ids.array()
            self.offsets: Offsets = offsets.array()
        self.counts: Offsets = counts[: len(self._encoder.tokens)]
        self._encoder.forget_chunks()

    def __len__(self) -> int:
        """Count the lines, empty ones too."""
        return len(self.offsets) - 1

    def __str__(self) -> str:
        return f"{counted(len(self.ids), 'token')} ({len(self.counts):,} distinct) on {counted(len(self), 'line')}"

    def __repr__(self) -> str:
        return f"<Corpus of {self}>"

    def spell(self, ids: Iterable[int]) -> list[str]:
        """Return the tokens that have these ids."""
        return self._encoder.tokens.strings(np.fromiter(ids, np.int64))

    def commonest(self, min_count: int) -> NDArray[np.intp]:
        """Return the ids that occur so often, commonest first, ties in order of appearance."""
        ids = np.flatnonzero(self.counts >= max(min_count, 1))
        return ids[np.argsort(-self.counts[ids], kind="stable")]

    @staticmethod
    def empty() -> InputError:
        """Explain that there are no tokens."""
        return InputError("The corpus is empty: it has 0 tokens. Check the files, the column and the tokenizer.")

    def number(self, tokens: list[str]) -> Ids:
        """Return the ids of tokens. One that the text lacks gets a new id."""
        return self._encoder.number(tokens)

    def rewritten(self, batches: Iterable[Batch], phrases: list[tuple[str, str]]) -> "Corpus":
        """Return a corpus of other lines, in the same ids."""
        other = copy(self)
        other._store(batches, lambda _: None)
        other.phrases = phrases
        return other

    def explain_chinese(self, progress: Progress) -> None:
        """Before training, say how Chinese text was cut, and warn if it was not."""
        if not self._encoder.saw_text:
            return
        sample = self.spell(self.ids[:: len(self.ids) // 1000 + 1])
        chinese = list(filter(has_han, sample))
        if 20 * len(chinese) <= len(sample):
            return
        if self.tokenizer.name == "words":
            progress(Note("Chinese was cut into words with jieba. For characters, pass --tokenizer han."))
        elif sum(map(count_han, chinese)) > 5 * len(chinese):
            warn(
                "This Chinese has no spaces between its words, so whole clauses became tokens. "
                "Pass --tokenizer words to cut it into words, or --tokenizer han for characters."
            )


def as_corpus(source: Source | Corpus, progress: Progress, reading: dict[str, Any]) -> Corpus:
    """Encode text to learn from, unless that is done."""
    if not isinstance(source, Corpus):
        source = Corpus(source, progress=progress, **reading)
    elif reading:
        raise SettingError(f"This Corpus is already encoded. Pass {listing(list(reading))} to wf.Corpus instead.")
    source.explain_chinese(progress)
    return source
