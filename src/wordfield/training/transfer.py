"""Starting from someone's vectors, and bringing the trained ones back into their space."""

from dataclasses import replace
from typing import Any

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.errors import counted
from wordfield.base.progress import Note, Progress
from wordfield.text.tokenizers import Tokenizer
from wordfield.training.sampling import keep_chances
from wordfield.training.settings import Plan
from wordfield.training.trained import Trained
from wordfield.training.vocabulary import Vocabulary
from wordfield.vectors.matching import match_words
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.vectors import Vectors

_LENGTH = 3.0  # About that of a trained vector. Files have any scale, and the learning rate suits this one.
# A word trained on this often goes half of the way that training took it.
_HALF_TRUST = {"skipgram": 200, "cbow": 600, "glove": 800}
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
        self.start: Floats = _LENGTH * unit(old.storage[rows]) * self._is_old[:, None]

    def finish(self, trained: Trained, plan: Plan) -> dict[str, Any]:
        """Return the arguments of `Vectors`: the text's words, then the old words that it lacks."""
        old, is_old, counts = self._old, self._is_old, self._vocabulary.counts
        is_anchored = np.asarray(self.start.any(axis=1))
        # Training lengthens most vectors, which is no change of meaning.
        growth = _usual(np.linalg.norm(trained.inputs, axis=1)[is_anchored]) / _LENGTH
        change = trained.inputs / np.float32(growth) - self.start
        # What all trained words gained says only that they were trained, and would set them apart from the rest.
        drift = change[is_old].mean(axis=0) * (is_old.sum() >= _MIN_FOR_DRIFT)
        # How far a word went that way tells its frequency, and the commonest go backwards. Each loses its own part.
        change -= np.where(is_anchored[:, None], np.outer(change @ unit(drift), unit(drift)), drift)
        seen = counts * keep_chances(counts, plan.sample)  # For GloVe, it stands in for the cap on weights.
        trust = np.where(is_anchored, seen / (seen + _HALF_TRUST[plan.method]), 1).astype(np.float32)
        lengths = np.linalg.norm(old.storage[self._rows], axis=1)
        usual = _usual(lengths[is_anchored])
        adapted = unit(self.start + trust[:, None] * change) * np.where(is_anchored, lengths, usual)[:, None]

        words = self._vocabulary.words + self._kept_words()
        matrix = np.empty((len(words), old.dim), np.float32)
        matrix[: len(counts)] = adapted
        np.take(old.storage[:], self._kept, axis=0, out=matrix[len(counts) :], mode="clip")  # The mode spares a copy.
        old_counts = np.zeros(len(old), np.int64) if old.counts is None else old.counts
        counts = np.concatenate([counts + is_old * old_counts[self._rows], old_counts[self._kept]])
        scale = np.float32(_LENGTH / usual)
        outputs = trained.predictor.outputs * np.float32(scale * growth)
        predictor = replace(trained.predictor, outputs=outputs, shift=drift / scale)
        subwords = old.subwords
        if plan.subwords and not subwords:
            from wordfield.training.word2vec.bags import Ngrams

            subwords = Ngrams.select(words, counts, plan).averaged(matrix)
        return {
            "words": words,
            "matrix": Storage(matrix),
            "counts": counts,
            "predictor": predictor,
            "subwords": subwords,
        }

    def _kept_words(self) -> list[str]:
        """Spell the old words as queries will be spelled, where that loses none of them."""
        words = [self._old.words[row] for row in self._kept.tolist()]
        if self._folds_case:
            taken = {*self._vocabulary.words, *words}
            for i, word in enumerate(words):
                if (lower := word.lower()) not in taken and lower.replace("_", "").isalnum():
                    words[i] = lower
                    taken.add(lower)
        return words


def _usual(lengths: Floats) -> float:
    return float(np.median(lengths)) if len(lengths) else _LENGTH
