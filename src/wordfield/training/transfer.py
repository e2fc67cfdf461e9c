"""Starting from pretrained vectors, and mapping the trained ones back into their space."""

from dataclasses import replace
from typing import Any

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.errors import counted
from wordfield.base.progress import Note, Progress
from wordfield.text.tokenizers import Tokenizer
from wordfield.training.settings import Plan
from wordfield.training.trained import Trained
from wordfield.training.vocabulary import Vocabulary
from wordfield.vectors.matching import match_words
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.vectors import Vectors

_NORM = 3.0  # About that of a trained vector. Files have any scale, and the learning rate suits this one.
# A word that is trained on this many times keeps half of its change.
_HALF_WEIGHT_COUNTS = {"skipgram": 200, "cbow": 600, "glove": 800}
_MIN_FOR_DRIFT = 5


class Transfer:
    """Matches a vocabulary with old vectors."""

    def __init__(self, old: Vectors, vocabulary: Vocabulary, tokenizer: Tokenizer, progress: Progress) -> None:
        self._old, self._vocabulary = old, vocabulary
        self._folds_case = tokenizer.name == "words" and not tokenizer.keep_case
        rows, matched = match_words(old, vocabulary.words, tokenizer)
        self._rows, self._is_old = rows, rows >= 0
        self._kept = np.setdiff1d(np.arange(len(old)), rows)
        added = counted(int((rows < 0).sum()), "new word")
        progress(Note(f"{matched} Adding {added}, and keeping {len(self._kept):,} that it lacks."))
        self.start: Floats = _NORM * unit(old.storage[rows]) * self._is_old[:, None]

    def finish(self, trained: Trained, plan: Plan, **metadata: Any) -> Vectors:
        """Return vectors for the text's words, then the old words that it lacks."""
        old, is_old, counts = self._old, self._is_old, self._vocabulary.counts
        has_start = np.asarray(self.start.any(axis=1))
        # Training increases most norms, which is no change of meaning.
        growth = _median_norm(np.linalg.norm(trained.inputs, axis=1)[has_start]) / _NORM
        change = trained.inputs / np.float32(growth) - self.start
        # The drift that all trained words share would only separate them from the untrained ones.
        drift = change[is_old].mean(axis=0) * (is_old.sum() >= _MIN_FOR_DRIFT)
        # A word's component along it reflects its frequency, and is negative for the most frequent. Remove each one's.
        change -= np.where(has_start[:, None], np.outer(change @ unit(drift), unit(drift)), drift)
        seen = counts * self._vocabulary.keep_probabilities(plan.sample)  # For GloVe, this mimics the cap on weights.
        weights = np.where(has_start, seen / (seen + _HALF_WEIGHT_COUNTS[plan.method]), 1).astype(np.float32)
        norms = np.linalg.norm(old.storage[self._rows], axis=1)
        median_norm = _median_norm(norms[has_start])
        adapted = unit(self.start + weights[:, None] * change) * np.where(has_start, norms, median_norm)[:, None]

        words = self._vocabulary.words + self._kept_words()
        matrix = np.empty((len(words), old.dim), np.float32)
        matrix[: len(counts)] = adapted
        np.take(old.storage[:], self._kept, axis=0, out=matrix[len(counts) :], mode="clip")  # The mode avoids a copy.
        old_counts = np.zeros(len(old), np.int64) if old.counts is None else old.counts
        counts = np.concatenate([counts + is_old * old_counts[self._rows], old_counts[self._kept]])
        scale = np.float32(_NORM / median_norm)
        outputs = trained.predictor.outputs * np.float32(scale * growth)
        predictor = replace(trained.predictor, outputs=outputs, shift=drift / scale)
        subwords = old.subwords
        if plan.subwords and not subwords:
            from wordfield.training.word2vec.bags import Ngrams

            subwords = Ngrams.select(words, counts, plan).averaged(matrix)
        return Vectors(words, Storage(matrix), counts, predictor=predictor, subwords=subwords, **metadata)

    def _kept_words(self) -> list[str]:
        """Lower-case the old words as queries will be, where that causes no collision."""
        words = [self._old.words[row] for row in self._kept.tolist()]
        if self._folds_case:
            taken = {*self._vocabulary.words, *words}
            for i, word in enumerate(words):
                if (lower := word.lower()) not in taken and lower.replace("_", "").isalnum():
                    words[i] = lower
                    taken.add(lower)
        return words


def _median_norm(norms: Floats) -> float:
    return float(np.median(norms)) if len(norms) else _NORM
