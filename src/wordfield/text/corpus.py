"""`Corpus`: text read and tokenised once, as token ids and line offsets."""

import time
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.checks import check_integer, spelled
from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError, SettingError, counted, listing, warn
from wordfield.base.peers import explains_keywords
from wordfield.base.progress import Note, Progress, Reading, silent
from wordfield.text.columns import Column, Hints
from wordfield.text.encoder import Batch, Encoder
from wordfield.text.folders import Patterns
from wordfield.text.lexicon import Ids, Offsets, with_room
from wordfield.text.sources import Reader, Source
from wordfield.text.spool import spool
from wordfield.text.tokenizers import Tokenizer, TokenizerName, count_han, has_han
from wordfield.text.word_lists import WordList, read_dictionary, read_stop_words

CUTTING_KEYWORDS = ("tokenizer", "keep_case", "dictionary", "stop_words")
READING_KEYWORDS = (
    *CUTTING_KEYWORDS,
    "column",
    "group_by",
    "order_by",
    "include",
    "skip_unreadable",
    "encoding",
    "encoding_errors",
)


class Corpus:
    """Text as numbers, ready to be trained on any number of times.

    `source` is a path (file, folder or `-`), an iterable of `Path`s, a data frame, or an iterable of
    strings or of token lists. Line i holds the tokens `ids[offsets[i] : offsets[i + 1]]`. The token with
    id k is `spell([k])[0]` and occurs `counts[k]` times.

    Args:
        tokenizer: A name, or a model's own. By default `words`, while token lists and ids stay as they are.
        keep_case: Do not put words in lower case.
        dictionary: Terms to keep whole: a file, a list, or a mapping to their frequencies.
        stop_words: Words to drop: a file or a list.
        punctuation: Let `words` keep punctuation and emoji, as it does for a language model.
        column: A table's text or items, by name or by number from 1.
        group_by: In a table of events, make one line of the items that share a value in this column,
        order_by: sorted by the numbers or times in this one.
        include: Read only those files of a folder or a zip that match such a pattern as `*.txt`.
        skip_unreadable: Go on without the files that cannot be read. `skipped` holds the cause for each.
    """

    @explains_keywords()
    def __init__(
        self,
        source: Source,
        *,
        tokenizer: TokenizerName | Tokenizer | None = None,
        keep_case: bool | None = None,
        dictionary: WordList | None = None,
        stop_words: WordList | None = None,
        punctuation: bool | None = None,
        column: Column | None = None,
        group_by: Column | None = None,
        order_by: Column | None = None,
        include: Patterns = None,
        skip_unreadable: bool = False,
        encoding: str = Decoding.encoding,
        encoding_errors: str = Decoding.errors,
        progress: Progress = silent,
    ) -> None:
        if group_by is None and order_by is not None:
            raise SettingError(f"{spelled('order_by')} applies only with {spelled('group_by')}.")
        usual: TokenizerName = "words" if group_by is None else "whitespace"
        chosen = _tokenizer(usual if tokenizer is None else tokenizer, keep_case, punctuation, dictionary, stop_words)
        reader = Reader.from_keywords(progress, column, include, skip_unreadable, encoding, encoding_errors)
        reader.lists_are_tokens = None if tokenizer is None else chosen.name == "whitespace"
        encoder = self._encoder = Encoder(chosen)
        if group_by is None:
            batches = encoder.encode(reader.read(source))
        elif chosen.name == "whitespace":
            from wordfield.text.events import encode_events

            reader.hints = Hints([group_by, order_by])
            if column is None or str(column).isdecimal():  # Files are tried on a column that is sure to be there.
                reader.column = group_by
            batches = encode_events(reader.tables(source), encoder, column, group_by, order_by, progress)
        else:
            raise SettingError(f"With {spelled('group_by')}, ids stay as written. Leave out {spelled('tokenizer')}.")
        self.tokenizer, self._reader, self._is_grouped = chosen, reader, group_by is not None
        self._read(batches, progress)
        if dictionary is not None and self.tokenizer is not chosen and len(self.ids):
            warn("Ids and lists of tokens are taken as they are, so the dictionary was not used.")

    def _read(self, batches: Iterable[Batch], progress: Progress) -> None:
        started = time.perf_counter()
        self._store(batches, lambda size: progress(Reading(size, time.perf_counter() - started)))
        if not self._encoder.saw_text:
            self.tokenizer = Tokenizer("whitespace", stop_words=self.tokenizer.stop_words)
        self.skipped = self._reader.unreadable
        self.is_log = self._is_grouped or self._reader.saw_ids  # Of visits and items, rather than of sentences.
        del self._reader  # It holds the caller's `progress`, which may not be picklable.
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
        return describe_size(self.counts, len(self))

    def __repr__(self) -> str:
        return f"<Corpus of {self}>"

    def spell(self, ids: Iterable[int]) -> list[str]:
        """Return the tokens that have these ids."""
        return self._encoder.tokens.strings(np.fromiter(ids, np.int64))

    def spellings(self) -> list[str]:
        """Return the token that each id stands for."""
        return self.spell(range(len(self.counts)))

    def commonest(self, min_count: int) -> NDArray[np.intp]:
        """Return the ids that occur so often, commonest first, ties in order of appearance."""
        ids = np.flatnonzero(self.counts >= max(min_count, 1))
        return ids[np.argsort(-self.counts[ids], kind="stable")]

    def stats(self, topn: int = 20) -> dict[str, Any]:
        """Count the lines, tokens and distinct words, and list the commonest."""
        check_integer("topn", topn, 1)
        lengths, ids = np.diff(self.offsets), self.commonest(1)[:topn]
        words = zip(self.spell(ids), self.counts[ids].tolist(), strict=True)
        return {
            "lines": len(self),
            "empty_lines": int((lengths == 0).sum()),
            "longest_line": int(lengths.max(initial=0)),
            "tokens": len(self.ids),
            "words": int(np.count_nonzero(self.counts)),
            "words_seen_once": int((self.counts == 1).sum()),
            "commonest": [{"word": word, "count": count} for word, count in words],
        }

    @staticmethod
    def check_unchanged(reading: dict[str, Any]) -> None:
        """Refuse keywords for reading, which come too late."""
        if reading:
            raise SettingError(f"This Corpus is already encoded. Pass {listing(list(reading))} to wf.Corpus instead.")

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


def describe_size(counts: Offsets, lines: int) -> str:
    """Say how much text there is, given each token's count."""
    return f"{counted(counts.sum(), 'token')} ({np.count_nonzero(counts):,} distinct) on {counted(lines, 'line')}"


def _tokenizer(
    start: TokenizerName | Tokenizer,
    keep_case: bool | None,
    punctuation: bool | None,
    dictionary: WordList | None,
    stop_words: WordList | None,
) -> Tokenizer:
    """Change whatever was given."""
    chosen = start if isinstance(start, Tokenizer) else Tokenizer(start)
    changes: dict[str, Any] = {
        "keep_case": keep_case,
        "punctuation": punctuation and chosen.name == "words",
        "dictionary": None if dictionary is None else read_dictionary(dictionary),
        "stop_words": None if stop_words is None else read_stop_words(stop_words, chosen.name == "whitespace"),
    }
    changes = {name: value for name, value in changes.items() if value not in (None, getattr(chosen, name))}
    return replace(chosen, **changes) if changes else chosen  # A model's own has its dictionary ready.


def as_corpus(source: Source | Corpus, progress: Progress, reading: dict[str, Any]) -> Corpus:
    """Encode text to learn from, unless that is done."""
    if not isinstance(source, Corpus):
        source = Corpus(source, progress=progress, **reading)
    else:
        source.check_unchanged(reading)
    source.explain_chinese(progress)
    return source
