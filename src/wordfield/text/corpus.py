"""`Corpus`: text read and tokenized once, as token ids and line offsets."""

import time
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Ids, Offsets
from wordfield.base.checks import check_integer, pick
from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, warn
from wordfield.base.progress import Note, Progress, Reading, silent
from wordfield.base.signatures import public
from wordfield.sources.reader import Piece, Reader, Source
from wordfield.sources.tables.table import Hints
from wordfield.text.encoder import Batch, Encoder
from wordfield.text.fitting import Fitting, explain_segmenting
from wordfield.text.lexicon import gather_runs, with_room
from wordfield.text.options import CorpusKeywords, TextOptions
from wordfield.text.scripts import simplified
from wordfield.text.settings import NEW_WORD_COUNT
from wordfield.text.spool import spool
from wordfield.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    from wordfield.text.new_words import NewWord

Watch = Callable[[Iterable[Piece]], Iterable[Piece]]  # Sees the text on its way to the tokenizer.


class WordCount(TypedDict):
    """A word, and how often it occurs."""

    word: str
    count: int


class Stats(TypedDict):
    """The size of a corpus."""

    lines: int
    empty_lines: int
    longest_line: int
    tokens: int
    words: int
    words_seen_once: int
    commonest: list[WordCount]


class Corpus:
    """Text as token ids, ready to be trained on any number of times.

    Line i holds the tokens `ids[offsets[i] : offsets[i + 1]]`. The token with id k is `decode([k])[0]`, and occurs
    `counts[k]` times. `skipped` holds the cause for each file that `skip_unreadable` left out.

    Args:
        source: A path (file, folder or `-`), an iterable of `Path`s, a data frame, or an iterable of strings or of
            token lists.
        progress: Called with notes and progress events. `print` will do.
    """

    @public
    def __init__(self, source: Source, *, progress: Progress = silent, **keywords: Unpack[CorpusKeywords]) -> None:
        self._read(source, pick(TextOptions, keywords), progress)

    @classmethod
    def read(
        cls,
        source: Source,
        options: TextOptions,
        progress: Progress = silent,
        rows_matter: bool = True,
        watch: Watch = iter,
    ) -> "Corpus":
        """Make a corpus from options in place of keywords. To learn from it, its rows need not match the file's."""
        corpus = cls.__new__(cls)
        corpus._read(source, options, progress, rows_matter, watch)
        return corpus

    def _read(
        self, source: Source, options: TextOptions, progress: Progress, rows_matter: bool = True, watch: Watch = iter
    ) -> None:
        started = time.perf_counter()
        self._encoder, reader, fitting, batches = encode_source(source, options, progress, rows_matter, watch)
        self._store(batches, lambda size: progress(Reading(size, time.perf_counter() - started)))
        self.tokenizer, self.new_words = self._encoder.tokenizer, fitting.new_words
        self._was_segmented = fitting.was_segmented
        if not self._encoder.saw_text:
            self.tokenizer = Tokenizer("whitespace", stop_words=self.tokenizer.stop_words)
            if options.dictionary is not None and len(self.ids):
                warn("Ids and lists of tokens are taken as they are, so the dictionary was not used.")
        self.skipped = reader.unreadable
        self.is_log = options.group_by is not None or reader.saw_ids  # Of visits and items, rather than of sentences.
        self.basket_size = (
            len(self.ids) / max(len(self), 1) if self.is_log and options.order_by is None else 0
        )  # The mean.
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

    @public
    def decode(self, ids: Iterable[int]) -> list[str]:
        """Return the tokens that have these ids."""
        return self._encoder.tokens.strings(np.fromiter(ids, np.int64))

    def words(self) -> list[str]:
        """Return the token that each id stands for."""
        return self.decode(range(len(self.counts)))

    @public
    def lines(self) -> Iterator[list[str]]:
        """Yield each line's tokens."""
        return self._encoder.decode_lines([(self.ids, self.offsets[1:])])

    def commonest(self, min_count: int) -> NDArray[np.intp]:
        """Return the ids that occur so often, commonest first, ties in order of appearance."""
        ids = np.flatnonzero(self.counts >= max(min_count, 1))
        return ids[np.argsort(-self.counts[ids], kind="stable")]

    @public
    def stats(self, topn: int = 20) -> Stats:
        """Count the lines, tokens and distinct words, and list the commonest."""
        check_integer("topn", topn, 1)
        lengths, ids = np.diff(self.offsets), self.commonest(1)[:topn]
        words = zip(self.decode(ids), self.counts[ids].tolist(), strict=True)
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
        """Before training, say how text without spaces was segmented. If it was not, warn or stop."""
        if self._encoder.saw_text and self.tokenizer.name != "function":
            explain_segmenting(self.sample(), self.tokenizer, silent if self._was_segmented else progress)

    def tokenizer_to_save(self, words: list[str]) -> Tokenizer:
        """Return the tokenizer, less the rare words of segmented text that are not among a model's words."""
        rare = {one.word for one in self.new_words if one.count < NEW_WORD_COUNT}
        if not rare:
            return self.tokenizer
        rare -= set(simplified(words))
        return replace(self.tokenizer, new_words=tuple(one for one in self.tokenizer.new_words if one[0] not in rare))

    def sample(self) -> list[str]:
        """Return up to a thousand tokens, evenly spaced."""
        return self.decode(self.ids[:: len(self.ids) // 1000 + 1])


def describe_size(counts: Offsets, lines: int) -> str:
    """Say how much text there is, given each token's count."""
    return f"{counted(counts.sum(), 'token')} ({np.count_nonzero(counts):,} distinct) on {counted(lines, 'line')}"


class Encoding(NamedTuple):
    """Batches of token ids that are read as they are used. The tokenizer is fitted just before the first."""

    encoder: Encoder
    reader: Reader
    fitting: Fitting
    batches: Iterable[Batch]


def encode_source(
    source: Source, options: TextOptions, progress: Progress, rows_matter: bool = True, watch: Watch = iter
) -> Encoding:
    """Start to read and encode a source."""
    encoder = Encoder(options.make_tokenizer(progress))
    are_ids = encoder.tokenizer.name == "whitespace"
    if options.group_by is None:
        lists_are_tokens = None if options.tokenizer is None else are_ids
        reader = Reader(options, progress, Hints(rows_matter=rows_matter), lists_are_tokens)
        fitting = Fitting(watch(reader.read(source)))
        return Encoding(encoder, reader, fitting, _encode_text(fitting, encoder, options, progress))
    if not are_ids:
        raise SettingError(
            f"With {option_name('group_by')}, ids stay as written. Leave out {option_name('tokenizer')}."
        )
    reader = Reader(options, progress, Hints([options.group_by, options.order_by]))
    return Encoding(encoder, reader, Fitting(()), _encode_events(source, reader, encoder))


def _encode_text(fitting: Fitting, encoder: Encoder, options: TextOptions, progress: Progress) -> Iterator[Batch]:
    encoder.tokenizer = fitting.fit(encoder.tokenizer, options, progress)
    yield from encoder.encode(fitting.pieces())


def fit_to_whole(source: Source, options: TextOptions, progress: Progress) -> tuple[TextOptions, list["NewWord"]]:
    """Return options with which each part of a text is tokenized as the whole would be, and the text's new words."""
    tokenizer = options.make_tokenizer(progress)
    fitting = encode_source(source, replace(options, fitted=tokenizer), silent, rows_matter=False).fitting
    tokenizer = fitting.fit(tokenizer, options, progress)
    return replace(options, fitted=tokenizer, dictionary=None, stop_words=None), fitting.new_words


def _encode_events(source: Source, reader: Reader, encoder: Encoder) -> Iterator[Batch]:
    """Yield a line for each visit, in order of first appearance."""
    from wordfield.sources.events import check_visit_sizes, read_events

    with reader.listing_failures():
        items, visits, timestamps = read_events(reader, source)
    if not items:
        return
    groups = np.concatenate([ids for ids, _ in map(Encoder(Tokenizer("whitespace")).encode_cells, visits)])
    check_visit_sizes(visits, groups, sizes := np.bincount(groups))
    ids, ends = zip(*map(encoder.encode_cells, items), strict=True)
    del items, visits  # Sorting needs their memory.
    starts = np.cumsum(np.concatenate([[0], *(np.diff(some, prepend=0) for some in ends)]))
    order = timestamps.order(groups).astype(np.int32)
    yield gather_runs(np.concatenate(ids), starts, order, np.cumsum(sizes))


def check_no_options(options: TextOptions) -> None:
    """Refuse options for reading beside a `Corpus`, for which they come too late."""
    if given := options.given():
        raise SettingError(f"This Corpus is already encoded. Pass {listing(given)} to wf.Corpus instead.")


def as_corpus(source: Source | Corpus, options: TextOptions, progress: Progress, watch: Watch = iter) -> Corpus:
    """Encode text to learn from, unless that is done."""
    if isinstance(source, Corpus):
        check_no_options(options)
    else:
        source = Corpus.read(source, options, progress, rows_matter=False, watch=watch)
    source.explain_chinese(progress)
    return source
