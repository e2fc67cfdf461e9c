"""`Embeddings`: words, their rows and what is known of them. `Vectors` adds the queries."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from wordfield.base.arrays import Floats, Mask, Offsets
from wordfield.base.errors import InputError
from wordfield.base.signatures import public
from wordfield.formats.rows import check_finite
from wordfield.text.settings import PHRASE_JOINER
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.lookup import Lookup
from wordfield.vectors.pieces import Pieces
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.repeats import Repeats
from wordfield.vectors.storage import Storage
from wordfield.vectors.subwords import Subwords


class Info(TypedDict):
    """A description of a model. `settings` holds the keywords that repeat its training.

    `provenance` has the version that trained it, and the size and SHA-256 digest of its text's tokens.
    """

    kind: str
    words: int
    dim: int
    tokenizer: dict[str, Any] | None
    settings: dict[str, Any]
    losses: Sequence[float | None]
    subwords: NotRequired[dict[str, int] | None]
    pieces: NotRequired[dict[str, int] | None]
    phrases: NotRequired[int]
    provenance: NotRequired[dict[str, Any]]


class Embeddings:
    """Row i of `matrix` is the vector of `words[i]`, which the text held `counts[i]` times."""

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike | Storage,
        counts: ArrayLike | None = None,
        *,
        subwords: Subwords | Pieces | None = None,
        predictor: Predictor | None = None,
        tokenizer: Tokenizer | None = None,
        phrases: Iterable[tuple[str, str]] = (),
        settings: dict[str, Any] | None = None,
        losses: Sequence[float | None] = (),
        repeats: Repeats | None = None,
        provenance: dict[str, Any] | None = None,
    ) -> None:
        self.words = list(words)
        self._store(matrix)
        # None where the file has none. To a type checker, Any spares every use a check for that.
        self.counts: Offsets | Any = None if counts is None else np.asarray(counts, np.int64)
        self.subwords = subwords
        self.predictor = predictor
        self.tokenizer = tokenizer
        pairs = list(phrases)
        # A phrase with no row is of no use, and would show words that were left out.
        kept = set(map(PHRASE_JOINER.join, pairs)).intersection(self.words if pairs else ())
        self.phrases = [pair for pair in pairs if PHRASE_JOINER.join(pair) in kept]
        self.settings = dict(settings or {})
        self.losses = list(losses)
        self.repeats = repeats
        self.provenance = dict(provenance or {})
        self.lookup = Lookup(self.words, tokenizer, bool(self.phrases))
        if self.counts is not None and self.counts.shape != (len(self.words),):
            raise InputError(f"{len(self.words):,} words need a count each, not {self.counts.shape}.")

    def _store(self, matrix: ArrayLike | Storage) -> None:
        """Copy an array, since changes to it would go unseen."""
        storage = matrix if isinstance(matrix, Storage) else Storage(np.array(matrix, np.float32, order="C"))
        if len(storage.shape) != 2 or len(storage) != len(self.words) or 0 in storage.shape:
            raise InputError(f"{len(self.words):,} words need a matrix with a row each, not {storage.shape}.")
        self.storage, storage.words = storage, self.words

    @property
    def matrix(self) -> Floats:
        """The vectors, a row a word. Queries see any change to it, so they are slower while you hold it."""
        return self.storage.lend()

    @matrix.setter
    def matrix(self, matrix: ArrayLike) -> None:
        self._store(matrix)
        self.repeats = None

    @property
    def pieces(self) -> Pieces | None:
        """The subwords, if they are a tokenizer's word pieces rather than character n-grams."""
        return self.subwords if isinstance(self.subwords, Pieces) else None

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return int(self.storage.shape[1])

    @property
    def inverse_norms(self) -> Floats:
        """1 / length for each row."""
        return self.storage.inverse_norms()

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

    @public
    def row(self, word: str) -> int:
        """Return the row of a word as typed, or else as the model's tokenizer writes it."""
        row = self.lookup.find(word)
        if row is None:
            raise self.lookup.unknown(word)
        return row

    @public
    def normalize(self, word: str, any_case: bool = False) -> str:
        """Return a word as the model writes it. With `any_case`, its commonest spelling in another case will do."""
        row = self.lookup.find_in_any_case(word) if any_case else self.lookup.find(word)
        if row is not None:
            return self.words[row]
        # Pieces have a tokenizer of their own. Only n-grams have use for tokens joined, which may spell another word.
        tokens = [word] if self.pieces else self.lookup.tokens(word)
        return "".join(tokens) if self.subwords or len(tokens) < 2 else word

    @public
    def look_up(self, words: Sequence[str]) -> tuple[Floats, Mask]:
        """Return a row for each word, zeros for those that have no vector, and which have one."""
        rows = np.array([-1 if row is None else row for row in map(self.lookup.find, words)], np.intp)
        matrix, known = self.storage[rows], rows >= 0
        missing = np.flatnonzero(~known)
        matrix[missing] = 0
        if self.subwords and len(missing):
            matrix[missing], known[missing] = self.subwords.guess([self.normalize(words[i]) for i in missing.tolist()])
        check_finite("The matrix", list(words), matrix, lambda _: "as it was loaded or given")
        return matrix, known

    @public
    def info(self) -> Info:
        """Describe the vectors, in plain values."""
        return {
            "kind": "vectors",
            "words": len(self),
            "dim": self.dim,
            "subwords": self.subwords.info() if self.subwords and not self.pieces else None,
            "pieces": self.pieces.info() if self.pieces else None,
            "phrases": len(self.phrases),
            "tokenizer": self.tokenizer.info() if self.tokenizer else None,
            "settings": self.settings,
            "losses": self.losses,
            "provenance": self.provenance,
        }
