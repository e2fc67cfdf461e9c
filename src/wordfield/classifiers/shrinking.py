"""A smaller classifier."""

from dataclasses import replace

import numpy as np

from wordfield.base.arrays import slices
from wordfield.base.errors import option_name, warn
from wordfield.classifiers.linear.centres import CentreScorer
from wordfield.classifiers.linear.means import MeanScorer
from wordfield.classifiers.linear.ngrams import IDF_POWER, NgramScorer
from wordfield.classifiers.model import Classifier
from wordfield.classifiers.packing import Parts, parts_of
from wordfield.classifiers.scorer import Scorer
from wordfield.classifiers.sentences import Tokens
from wordfield.compute.compact import BLOCK_ROWS, Compact
from wordfield.formats.options import Dtype
from wordfield.vectors import shrinking

_FREQUENCY_POWER = 0.4
_STEP, _LABELS_POWER = 0.2, 0.25  # More labels have more weights that are nearly 0, and can take a coarser step.
_PROBES, _PROBE_WORDS = 1000, 8


def shrunk(model: Classifier, dtype: Dtype | None, dim: int | None) -> Classifier:
    """Return a copy with smaller weights and vectors. It has no held-out score, which was the original's."""
    parts, vocabulary = parts_of(model), model.vocabulary
    if vocabulary.vectors is not None:
        used = [vocabulary.describe(Tokens.tokenize(vocabulary.words, vocabulary.tokenizer)).vectors]
        used += [one.weights.T for one in parts.scorers if isinstance(one, MeanScorer)]
        used += [one.centres for one in parts.scorers if isinstance(one, CentreScorer)]
        vocabulary = replace(vocabulary, vectors=shrinking.shrunk(vocabulary.vectors, dtype, dim, True, used))
    elif dim:
        warn(f"{option_name('dim')} is ignored: this classifier holds no pretrained vectors.")
    scorers = [_smaller(scorer, dtype, vocabulary.size) for scorer in parts.scorers] if dtype else parts.scorers
    small: Parts = replace(parts, vocabulary=vocabulary, scorers=scorers, held_out=None)
    return Classifier(**vars(small))


def _smaller(scorer: Scorer, dtype: Dtype, rows: int) -> Scorer:
    if isinstance(scorer, NgramScorer):  # It is float16 from the start.
        return _rounded(scorer, rows) if dtype == "int8" and not isinstance(scorer.weights, Compact) else scorer
    name = next((name for name in ("centres", "table") if hasattr(scorer, name)), None)
    return replace(scorer, **{name: Compact.of(getattr(scorer, name), dtype)}) if name else scorer  # type: ignore[type-var]


def _rounded(scorer: NgramScorer, rows: int) -> NgramScorer:
    """Round a feature's weights more coarsely the less it adds to scores. Most become 0, which compresses well."""
    weights, idf = scorer.weights, scorer.idf[:-1]
    frequencies = np.clip((rows + 1) / np.exp(idf ** (1 / IDF_POWER) - 1) - 1, 1, rows)
    importance, blocks = idf * frequencies**_FREQUENCY_POWER, list(slices(len(weights), BLOCK_ROWS))
    squares = np.concatenate([np.square(weights[block], dtype=np.float32).mean(axis=1) for block in blocks])
    step = _STEP * weights.shape[1] ** _LABELS_POWER * np.sqrt(np.mean(squares * importance**2))
    fine = Compact.of(weights, np.int8).scales
    scales = np.append(np.maximum(step / importance, fine)[:-1], fine[-1]).clip(1e-12).astype(np.float32)
    codes = np.concatenate([np.rint(weights[block] / scales[block, None]).astype(np.int8) for block in blocks])
    kept = np.append(np.flatnonzero(codes[:-1].any(axis=1)), len(codes) - 1)  # The last is the bias.
    return NgramScorer(scorer.keys[kept], scorer.idf[np.append(kept, -1)], Compact(codes[kept], scales[kept]))


def shared_labels(before: Classifier, after: Classifier) -> float:
    """Return the share of labels kept, for sentences of the model's words drawn at random."""
    vocabulary = before.vocabulary
    words, weights = vocabulary.words or [""], np.sqrt(vocabulary.frequencies if vocabulary.words else [1])
    drawn = np.random.default_rng(0).choice(len(words), (_PROBES, _PROBE_WORDS), p=weights / weights.sum())
    texts = [" ".join(words[i] for i in ids) for ids in drawn.tolist()]
    return float(np.mean(before.run(texts)[0].argmax(axis=1) == after.run(texts)[0].argmax(axis=1)))
