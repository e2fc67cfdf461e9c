"""`Vectors`: words and their matrix. It knows nothing of how they were trained."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError, SettingError, listing
from wordfield.base.peers import explains_keywords, no_attribute
from wordfield.base.progress import Progress, silent
from wordfield.formats.names import Format
from wordfield.formats.rows import check_finite
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors import bridges, contexts, evaluation, neighbours, saving
from wordfield.vectors.analogies import analogy_score
from wordfield.vectors.lookup import Lookup
from wordfield.vectors.neighbours import Ranking, Terms
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.rules import EVALUATED_WORDS, Rule
from wordfield.vectors.search import Floats, inverse_norms, unit
from wordfield.vectors.subwords import Subwords

if TYPE_CHECKING:
    from wordfield.text.sources import Source
    from wordfield.vectors.table import Among


class Vectors:
    """Row i of `matrix` is the vector of `words[i]`, which the text held `counts[i]` times.

    With `subwords`, words outside the vocabulary have a vector too.
    """

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        subwords: Subwords | None = None,
        predictor: Predictor | None = None,
        tokenizer: Tokenizer | None = None,
        phrases: Iterable[tuple[str, str]] = (),
        settings: dict[str, Any] | None = None,
        losses: Sequence[float | None] = (),
    ) -> None:
        self.words = list(words)
        self.matrix: Floats = np.ascontiguousarray(matrix, np.float32)
        self.counts: NDArray[np.int64] | None = None if counts is None else np.asarray(counts, np.int64)
        self.subwords = subwords
        self.predictor = predictor
        self.tokenizer = tokenizer
        self.phrases = list(phrases)
        self.settings = dict(settings or {})
        self.losses = list(losses)
        self.lookup = Lookup(self.words, tokenizer, bool(self.phrases))
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words) or not self.matrix.size:
            raise InputError(f"{len(self.words):,} words need a matrix with a row each, not {self.matrix.shape}.")
        if self.counts is not None and self.counts.shape != (len(self.words),):
            raise InputError(f"{len(self.words):,} words need a count each, not {self.counts.shape}.")

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return int(self.matrix.shape[1])

    @cached_property
    def inverse_norms(self) -> Floats:
        """1 / length for each row. The first query measures them: after changing `matrix`, make new `Vectors`."""
        scales = inverse_norms(self.matrix)
        doubtful = np.flatnonzero(scales == 0)
        words = [self.words[row] for row in doubtful]
        check_finite("The matrix", words, self.matrix[doubtful], lambda i: f"row {doubtful[i]:,}")
        return scales

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether a word has a row of its own."""
        return isinstance(word, str) and self.lookup.find(word) is not None

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        """Return a copy of a word's vector, or a matrix for a list of words."""
        is_one = isinstance(words, str) or not isinstance(words, Iterable)
        asked: list[Any] = [words] if is_one else list(words)
        matrix, known = self.look_up(asked)
        if not known.all():
            raise self.lookup.unknown(asked[np.argmin(known)])
        return matrix[0] if is_one else matrix

    if not TYPE_CHECKING:  # A type checker would take it to mean that every attribute exists.

        def __getattr__(self, name: str) -> Any:
            raise no_attribute("'Vectors' object", name)

    def __repr__(self) -> str:
        return f"<Vectors of {len(self):,} words, dimension {self.dim}>"

    def row(self, word: str) -> int:
        """Return the row of a word as typed, or else as the model's tokenizer writes it."""
        row = self.lookup.find(word)
        if row is None:
            raise self.lookup.unknown(word)
        return row

    def spelling(self, word: str) -> str:
        """Return a word as the model writes it, whether or not it has a row."""
        row = self.lookup.find(word)
        return "".join(self.lookup.tokens(word)) if row is None else self.words[row]

    def look_up(self, words: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """Return a row for each word, zeros for those that have no vector, and which have one."""
        rows = np.array([-1 if row is None else row for row in map(self.lookup.find, words)], np.intp)
        matrix, known = self.matrix[rows], rows >= 0
        missing = np.flatnonzero(~known)
        matrix[missing] = 0
        if self.subwords and len(missing):
            matrix[missing], known[missing] = self.subwords.guess([self.spelling(words[i]) for i in missing.tolist()])
        check_finite("The matrix", list(words), matrix, lambda _: "as it was loaded or given")
        return matrix, known

    @explains_keywords()
    def similarity(self, a: str, b: str) -> float:
        """Return the cosine of two words' vectors."""
        return float(np.clip(unit(self[a]) @ unit(self[b]), -1, 1))

    @explains_keywords()
    def most_similar(
        self, positive: Terms = (), negative: Terms = (), topn: int = 10, *, among: Iterable[str] | None = None
    ) -> Ranking:
        """Return the nearest other words to a sum of unit vectors, each with its cosine.

        Args:
            positive: A word, a raw vector, a `(word, weight)` pair, or a list of those.
            negative: The same, to subtract.
            topn: How many words to return.
            among: Choose only from these words.
        """
        query = neighbours.make_query(self, positive, negative)
        return neighbours.nearest(neighbours.candidates(self, among), [query], topn)[0]

    @explains_keywords()
    def most_similar_many(
        self, queries: Iterable[Terms], negative: Terms = (), topn: int = 10, *, among: Iterable[str] | None = None
    ) -> list[Ranking]:
        """Answer `most_similar` for each query, far faster than one by one. The rows of a matrix are queries too."""
        asked = [
            neighbours.make_query(self, one, negative) for one in ([queries] if isinstance(queries, str) else queries)
        ]
        return neighbours.nearest(neighbours.candidates(self, among), asked, topn)

    @explains_keywords()
    def save_neighbours(
        self,
        path: str | os.PathLike[str],
        topn: int = 10,
        *,
        among: "Among" = None,
        excel: bool = False,
        progress: Progress = silent,
    ) -> int:
        """Write every word's nearest neighbours to a .csv or .parquet file, and return the number of rows.

        Args:
            path: The file, with the columns item, rank, neighbour and score.
            topn: How many neighbours each word gets.
            among: Choose neighbours only from these words, or from those in this file.
            excel: Write such ids as 00123 as ="00123", which a spreadsheet leaves as they are.
            progress: Called with notes.
        """
        from wordfield.vectors.table import save_neighbours

        return save_neighbours(self, Path(path).expanduser(), topn, among, excel, progress)

    @explains_keywords()
    def analogy(
        self, a: str, b: str, c: str, topn: int = 10, *, rule: Rule = "add", among: Iterable[str] | None = None
    ) -> Ranking:
        """Rank the answers to "a is to b as c is to ?". The rule is `add` (3CosAdd), `mul` (3CosMul) or `offset`."""
        given = self[[a, b, c]]
        if not given.any(axis=1).all() or (rule == "offset" and np.array_equal(given[0], given[1])):
            raise SettingError(f"The analogy {listing([a, b, c])} rests on a zero vector, so it has no answer.")
        pool = neighbours.candidates(self, among)
        score = analogy_score(rule, given[:1], given[1:2], given[2:], pool.matrix, pool.inverse_norms)
        return neighbours.rank(pool, score, [list(map(self.spelling, (a, b, c)))], topn)[0]

    @explains_keywords()
    def doesnt_match(self, words: Iterable[str]) -> str:
        """Return the word farthest from the mean of the words' unit vectors."""
        given = words.split() if isinstance(words, str) else list(words)
        if len(given) < 2:
            raise SettingError("Give at least two words to find the odd one out.")
        units = unit(self[given])
        return given[int(np.argmin(units @ units.mean(axis=0)))]

    @property
    def output_vectors(self) -> Floats:
        """The model's other matrix: a row for each trained word, or for each inner node of a hierarchical softmax."""
        return contexts.predictor_of(self).outputs

    @explains_keywords()
    def predict_context(self, word: str, topn: int = 10) -> Ranking:
        """Return the words likeliest to stand near a word, each with its probability."""
        return contexts.predict_context(self, word, topn)

    @explains_keywords()
    def skipgram_pairs(self, sentence: str | Iterable[str], window: int | str | None = None) -> list[tuple[str, str]]:
        """Return each (word, neighbour) of a sentence, of which training takes a random share."""
        return contexts.skipgram_pairs(self, sentence, window)

    def embed(self, documents: "Source", *, weighted: bool = False, **reading: Any) -> Floats:
        """Return the mean vector of each document of a corpus; `weighted` counts frequent words for less.

        Other keywords are those of `Corpus` that say what to read, such as column and encoding.
        """
        from wordfield.vectors.embedding import embed

        return embed(self, documents, weighted, **reading)

    @explains_keywords()
    def evaluate(
        self,
        path: str | os.PathLike[str],
        *,
        restrict_vocab: int | None = EVALUATED_WORDS,
        case_sensitive: bool = False,
        rule: Rule = "add",
        encoding: str = Decoding.encoding,
        encoding_errors: str = Decoding.errors,
    ) -> dict[str, Any]:
        """Return `score`, `coverage` and `sections` for a file of analogies (accuracy) or word pairs (Spearman)."""
        decoding = Decoding(encoding, encoding_errors)
        return evaluation.evaluate(self, Path(path).expanduser(), restrict_vocab, case_sensitive, rule, decoding)

    def info(self) -> dict[str, Any]:
        """Describe the vectors, in plain values."""
        return {
            "kind": "vectors",
            "words": len(self),
            "dim": self.dim,
            "subwords": self.subwords.info() if self.subwords else None,
            "phrases": len(self.phrases),
            "tokenizer": self.tokenizer.info() if self.tokenizer else None,
            "settings": self.settings,
            "losses": self.losses,
        }

    @explains_keywords()
    def save(self, path: str | os.PathLike[str], to: Format | None = None) -> None:
        """Write to a file, in the format that `to` names or else the suffix."""
        saving.save(self, Path(path).expanduser(), to)

    def to_gensim(self) -> Any:
        """Return a copy as gensim's `KeyedVectors`."""
        return bridges.to_gensim(self)

    @classmethod
    def from_gensim(cls, model: Any) -> "Vectors":
        """Copy gensim's `KeyedVectors`, or those of a `Word2Vec` or `FastText` model."""
        return cls(**bridges.from_gensim(model))

    def to_torch(self, freeze: bool = True) -> tuple[Any, dict[str, int]]:
        """Return a copy as a `torch.nn.Embedding` whose row 0 is padding, and the row of each word."""
        return bridges.to_torch(self, freeze)
