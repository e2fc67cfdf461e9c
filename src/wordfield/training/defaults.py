"""Default settings for a corpus. docs/training.md says how they were chosen."""

from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordfield.base.errors import SettingError, option_name
from wordfield.base.han import has_han
from wordfield.compute.threads import usable_cores
from wordfield.text.corpus import Corpus
from wordfield.text.languages import MIN_SHARE
from wordfield.text.settings import PHRASE_THRESHOLD
from wordfield.training.settings import MAX_WINDOW, Plan, Settings

Value = TypeVar("Value")

# Each value applies from this many tokens.
_MIN_COUNTS = {0: 1, 5_000: 2, 50_000: 3, 300_000: 5, 300_000_000: 10}
_DIMS = {0: 50, 300_000: 100, 10_000_000: 200, 100_000_000: 300}
_SUBWORD_DIMS = _DIMS | {10_000_000: 144, 100_000_000: 200}
_SKIPGRAM_RATES = {0: 0.05, 300_000: 0.025}
_CHINESE_SUBWORD_RATES = {0: 0.05, 300_000: 0.035}  # Lower still, neighbours would only be spelt alike.
_LOG_DIMS = {0: 32, 2_000_000: 48, 20_000_000: 96}
_NOISE_POWERS = {0: 0.75, 5_000_000: 0.5}
_X_MAXES = {0: 10.0, 100_000_000: 30.0, 1_000_000_000: 100.0}
# By events per item. Where most items are rare, using them as negatives keeps them out of others' neighbours.
_LOG_NOISE_POWERS = {0: -0.25, 50: 0.0, 150: 0.4}

_TOKENS_PER_THREAD = 1_000_000  # Over all epochs. With less to do, a thread only adds noise.
_MAX_UPDATES_PER_WORD = 10_000  # On average, over all epochs. More only adds noise to a tiny vocabulary.
_TINY_VOCABULARY = 500
_LARGE_BASKET = 12  # Items.
_GLOVE_STEPS = 30_000_000
_MAX_SOFTMAX_LOGITS = 5e8  # Tokens x words x epochs: well under a minute.


def min_count(corpus: Corpus) -> int:
    """Choose the minimum count. An event log keeps every item."""
    return 1 if corpus.is_log else _for_size(_MIN_COUNTS, int(corpus.counts.sum()))


def whole_window(corpus: Corpus) -> int:
    """Return the window that spans the longest line."""
    longest = int(np.diff(corpus.offsets).max())
    if longest > MAX_WINDOW:
        raise SettingError(
            f"The window 'all' pairs every two tokens of a line, so it is limited to {MAX_WINDOW:,} tokens a line, "
            f"and the longest has {longest:,}. Set {option_name('window')} to a number, or leave out such lines."
        )
    return longest - 1


def adapt(
    settings: Settings, corpus: Corpus, min_count: int, counts: NDArray[np.int64], has_start: bool = False
) -> Plan:
    """Fill in every setting left open, from the counts of the kept words."""
    tokens = int(counts.sum())
    # Subsample words seen thousands of times. In a small vocabulary all are, so spare those near the average.
    sample = max(min(2000 / tokens, 1e-3), 1e-5, 0.5 / len(counts))
    # Less text needs more passes: 30 at a million tokens, 9 at 20 million.
    epochs = min(30 * (1e6 / tokens) ** 0.4, _MAX_UPDATES_PER_WORD * len(counts) / tokens, 200)
    if has_start:  # Pretrained vectors have less to learn, and much to forget.
        epochs /= 3
    chosen: dict[str, Any] = {
        "loss": "negative",
        "min_n": None,
        "max_n": None,
        "phrase_threshold": PHRASE_THRESHOLD,
        "dim": _for_size(_DIMS, tokens),
        "window": 5,
        "negative": 5,
        "sample": float(f"{sample:.1g}"),
        "noise_power": _for_size(_NOISE_POWERS, tokens),
        "x_max": _for_size(_X_MAXES, tokens),
        "min_count": min_count,
        "max_words": None,
        "epochs": max(round(epochs), 3),
        "learning_rate": _for_size(_SKIPGRAM_RATES, tokens) if settings.method == "skipgram" else 0.05,
    }
    if corpus.is_log:
        chosen |= {
            "dim": _for_size(_LOG_DIMS, tokens),
            "sample": float(f"{max(sample, 1e-4):.1g}"),
            "noise_power": _for_size(_LOG_NOISE_POWERS, tokens // len(counts)),
            "epochs": max(round(min(6 * (1e6 / tokens) ** 0.5, epochs)), 5),
            "learning_rate": 0.05,
            "adds_outputs": True,
        }
    if corpus.basket_size > _LARGE_BASKET and len(counts) >= _TINY_VOCABULARY:
        # Its items go together however far apart they stand, which leaves more to learn.
        chosen |= {"window": 20, "negative": 10, "dim": 128, "epochs": round(1.5 * chosen["epochs"])}
    if settings.subwords:  # Shared n-grams learn sooner, and they are most of the file.
        chosen |= {"dim": _for_size(_SUBWORD_DIMS, tokens), "epochs": max(round(0.6 * epochs), 3)}
        chosen |= {"learning_rate": 0.05}
    if has_start and settings.character_weight:
        raise SettingError(f"{option_name('character_weight')} does not apply with {option_name('init')}.")
    if _is_chinese(corpus) and not has_start and settings.loss != "softmax":
        chosen["character_weight"] = 1.0 if settings.subwords else 1.5
        if settings.subwords and settings.method == "skipgram":
            chosen["learning_rate"] = _for_size(_CHINESE_SUBWORD_RATES, tokens)
    if settings.method == "glove":
        cells = min(tokens, len(counts) ** 2)  # Roughly.
        chosen |= {"window": 20, "epochs": min(max(_GLOVE_STEPS // cells, 20), 1000)}
    if len(counts) < _TINY_VOCABULARY:  # Every step perturbs CBOW's few rows, and GloVe has few steps.
        chosen["learning_rate"] *= {"skipgram": 1, "cbow": 0.5, "glove": 2}[settings.method]
    if settings.loss == "hierarchical":
        chosen |= {"negative": 0, "learning_rate": 0.025}
    if settings.loss == "softmax":
        affordable = max(round(_MAX_SOFTMAX_LOGITS / tokens / len(counts)), 3)
        chosen |= {"negative": 0, "sample": 0.0, "epochs": min(chosen["epochs"], affordable)}
    chosen |= {name: value for name, value in asdict(settings).items() if value is not None}
    if settings.window == "all":
        chosen |= {"window": whole_window(corpus), "whole_lines": True}
    work = tokens * chosen["epochs"] * (1 + len(counts) // 6 if settings.loss == "softmax" else 1)
    return Plan(**{"threads": min(usable_cores(), 1 + work // _TOKENS_PER_THREAD)} | chosen)


def _is_chinese(corpus: Corpus) -> bool:
    """Whether many tokens are Chinese words. The characters of ids mean nothing."""
    if corpus.tokenizer.name != "words" or "japanese" in corpus.tokenizer.languages:
        return False
    sample = corpus.sample()
    return sum(map(has_han, sample)) >= MIN_SHARE * len(sample)


def _for_size(values: dict[int, Value], tokens: int) -> Value:
    return values[max(size for size in values if size <= tokens)]
