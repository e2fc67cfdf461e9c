"""`Vectors`: words and their matrix. It knows nothing of how they were trained."""

import copy
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.checks import pick
from wordfield.base.errors import SettingError, counted, listing, warn
from wordfield.base.peers import missing_attribute
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File, check_output, check_suffix
from wordfield.formats.names import source_files
from wordfield.formats.options import Format
from wordfield.sources.options import EventKeywords, FileKeywords, ReadOptions
from wordfield.vectors import bridges, contexts, evaluation, intervals, saving
from wordfield.vectors.among import Among, candidates
from wordfield.vectors.analogies import analogy_score
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.pieces import Pieces
from wordfield.vectors.queries import Ranking, Terms, frequent, make_query, rank, rank_nearest
from wordfield.vectors.search import top_k
from wordfield.vectors.settings import CONFIDENCE, EVALUATED_WORDS, Rule
from wordfield.vectors.storage import Storage, unit

if TYPE_CHECKING:
    from wordfield.sources.reader import Source


class Vectors(Embeddings):
    """Word vectors from any source, and the queries that they answer.

    Row i of `matrix` is the vector of `words[i]`, which the text held `counts[i]` times. `vectors[word]` gives a
    word's vector. With `subwords`, words outside the vocabulary have one too.
    """

    if not TYPE_CHECKING:  # A type checker would take it to mean that every attribute exists.
        __getattr__ = missing_attribute

    def __repr__(self) -> str:
        return f"<Vectors of {len(self):,} words, dimension {self.dim}>"

    @public
    def similarity(self, a: str, b: str) -> float:
        """Return the cosine of two words, or of two texts as `embed` gives them if either has several words."""
        if (one := self.lookup.find(a)) is not None and (other := self.lookup.find(b)) is not None:
            first, second = self.storage[one], self.storage[other]
            if 1e-30 < (squares := float(np.vdot(first, first)) * float(np.vdot(second, second))) < 1e30:
                return min(max(float(np.vdot(first, second)) / squares**0.5, -1.0), 1.0)
            rows = self[[a, b]]
        else:
            from wordfield.vectors.pooling import query_vectors

            rows = query_vectors(self, [a, b])
        return float(np.clip(unit(rows[0]) @ unit(rows[1]), -1, 1))

    @public
    def most_similar(
        self,
        positive: Terms = (),
        negative: Terms = (),
        topn: int = 10,
        *,
        among: Among = None,
        min_count: int | None = None,
    ) -> Ranking:
        """Return the nearest other words to a sum of unit vectors, each with its cosine.

        Args:
            positive: A word, a raw vector, a `(word, weight)` pair, or a list of those.
            negative: The same, to subtract.
            topn: How many words to return.
            among: Choose only from these words, or from those in this file.
            min_count: Choose only from the words that the text had so often.
        """
        query = make_query(self, positive, negative)
        return rank_nearest(frequent(self, candidates(self, among), min_count), [query], topn)[0]

    @public
    def similar(
        self,
        positive: Terms = (),
        negative: Terms = (),
        topn: int = 10,
        *,
        among: Among = None,
        min_count: int | None = None,
        confidence: float = CONFIDENCE,
    ) -> list[intervals.Neighbour]:
        """As `most_similar`, with each word's count, and after repeats its interval. It warns of an unknown word."""
        pool = frequent(self, candidates(self, among), min_count)
        return intervals.similar(self, pool, positive, negative, topn, confidence)

    @public
    def similarity_interval(self, a: str, b: str, confidence: float = CONFIDENCE) -> intervals.Interval:
        """Return `similarity` with its confidence interval. The model must have been trained with `repeats`."""
        return intervals.similarity_interval(self, a, b, confidence)

    @public
    def most_similar_many(
        self,
        queries: Iterable[Terms],
        negative: Terms = (),
        topn: int = 10,
        *,
        among: Among = None,
        min_count: int | None = None,
    ) -> list[Ranking]:
        """Answer `most_similar` for each query, far faster than one by one. The rows of a matrix are queries too."""
        asked = [make_query(self, one, negative) for one in ([queries] if isinstance(queries, str) else queries)]
        return rank_nearest(frequent(self, candidates(self, among), min_count), asked, topn)

    @public
    def candidates(self, among: Among, *, progress: Progress = silent, **keywords: Unpack[FileKeywords]) -> list[str]:
        """Return the known words of a file or a list, to pass as `among` to several queries."""
        return candidates(self, among, pick(ReadOptions, keywords), progress).words

    @public
    def save_neighbours(
        self,
        path: File,
        topn: int = 10,
        *,
        among: Among = None,
        excel: bool = False,
        approximate: bool = False,
        progress: Progress = silent,
    ) -> int:
        """Write every word's nearest neighbours to a .csv or .parquet file, and return the number of rows.

        Args:
            path: The file, with the columns item, rank, neighbour and score.
            topn: How many neighbours each word gets.
            among: Choose neighbours only from these words, or from those in this file.
            excel: Write such ids as 00123 as ="00123", which a spreadsheet leaves as they are.
            approximate: Find about 96% of them, far faster among many. Needs the extra `approximate`.
            progress: Called with notes.
        """
        from wordfield.vectors.neighbours import save_neighbours

        path = Path(path).expanduser()
        check_output(path, source_files(among) if isinstance(among, str | os.PathLike) else [])
        return save_neighbours(
            self, candidates(self, among, progress=progress), path, topn, excel, approximate, progress
        )

    @public
    def analogy(self, a: str, b: str, c: str, topn: int = 10, *, rule: Rule = "add", among: Among = None) -> Ranking:
        """Rank the answers to "a is to b as c is to ?". The rule is `add` (3CosAdd), `mul` (3CosMul) or `offset`."""
        given = self[[a, b, c]]
        if not given.any(axis=1).all() or (rule == "offset" and np.array_equal(given[0], given[1])):
            raise SettingError(f"The analogy {listing([a, b, c])} rests on a zero vector, so it has no answer.")
        pool = candidates(self, among)
        score = analogy_score(rule, given[:1], given[1:2], given[2:], pool.storage)
        own = [list(map(self.normalize, (a, b, c)))]
        return rank(pool, lambda excluded, k: top_k(score, excluded, len(pool), k), own, topn)[0]

    @public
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

    @public
    def predict_context(self, word: str, topn: int = 10) -> Ranking:
        """Return the words likeliest to stand near a word, each with its probability."""
        return contexts.predict_context(self, word, topn)

    @public
    def skipgram_pairs(self, sentence: str | Iterable[str], window: int | str | None = None) -> list[tuple[str, str]]:
        """Return each (word, neighbour) of a sentence, of which training takes a random share."""
        return contexts.skipgram_pairs(self, sentence, window)

    @public
    def embed(
        self,
        documents: "Source",
        *,
        weighted: bool = False,
        output: File | None = None,
        progress: Progress = silent,
        **keywords: Unpack[EventKeywords],
    ) -> Floats:
        """Return a vector for each document: the mean of its word pieces, if the model has them, or of its words.

        Args:
            documents: A path, a data frame, or an iterable of strings or of token lists.
            weighted: Count frequent words for less. Word pieces carry their own weights.
            output: A .npy, .parquet or .csv file to save the vectors in.
            progress: Called with notes and progress events.
        """
        if type(documents) is list and len(documents) == 1 and output is None and not keywords:
            text, pieces = documents[0], self.subwords
            is_plain = type(text) is str and "." not in text[-10:-1]  # Surely no file's name.
            is_plain = is_plain and not (self.tokenizer and self.tokenizer.stop_words)
            if is_plain and type(pieces) is Pieces and (row := pieces.embed_one(text)) is not None:
                return row
        from wordfield.text.options import TextOptions
        from wordfield.vectors.pooling import embed

        if path := None if output is None else Path(output).expanduser():
            check_suffix(path, *saving.ROW_SUFFIXES)
            check_output(path, source_files(documents) if isinstance(documents, str | os.PathLike) else [])
        means = embed(self, documents, weighted, pick(TextOptions, keywords), progress)
        if empty := sum(not means[row].any() for row in np.flatnonzero(means[:, 0] == 0)):
            warn(f"{empty:,} of {counted(len(means), 'row')} had no known word, and got zeros.")
        if path:
            saving.save_rows(means, path)
        return means

    def for_texts(self, copies: bool = False) -> "Vectors":
        """Return only what embeds a text. Word pieces give every word its vector, so they need no words beside them."""
        if self.pieces:
            return Vectors([""], np.zeros((1, self.dim)), subwords=self.pieces, tokenizer=self.tokenizer)
        kept = {name: getattr(self, name) for name in ("counts", "subwords", "tokenizer", "phrases")}
        return Vectors(self.words, Storage(copy.deepcopy(self.storage.rows)) if copies else self.storage, **kept)

    @public
    def evaluate(
        self,
        path: File,
        *,
        restrict_vocab: int | None = EVALUATED_WORDS,
        case_sensitive: bool = False,
        rule: Rule = "add",
        **keywords: Unpack[FileKeywords],
    ) -> evaluation.Evaluation:
        """Score the vectors on analogies (accuracy), or on rated pairs of words or sentences (Spearman)."""
        options = pick(ReadOptions, keywords)
        return evaluation.evaluate(self, Path(path).expanduser(), restrict_vocab, case_sensitive, rule, options)

    @public
    def save(self, path: File, to: Format | None = None) -> None:
        """Write to a file, in the format that `to` names or else the suffix."""
        saving.save(self, Path(path).expanduser(), to)

    @public
    def to_gensim(self) -> Any:
        """Return a copy as gensim's `KeyedVectors`."""
        return bridges.to_gensim(self)

    @classmethod
    @public
    def from_gensim(cls, model: Any) -> "Vectors":
        """Copy gensim's `KeyedVectors`, or those of a `Word2Vec` or `FastText` model."""
        return cls(**bridges.from_gensim(model))

    @public
    def to_torch(self, freeze: bool = True) -> tuple[Any, dict[str, int]]:
        """Return a copy as a `torch.nn.Embedding` whose row 0 is padding, and the row of each word."""
        return bridges.to_torch(self, freeze)
