"""Settings to suit a corpus. docs/training.md says how they were chosen."""

from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordfield.compute.threads import usable_cores
from wordfield.training.settings import Plan, Settings

Value = TypeVar("Value")

# The value for a corpus of at least so many tokens.
_MIN_COUNTS = {0: 1, 5_000: 2, 50_000: 3, 300_000: 5, 300_000_000: 10}
_DIMS = {0: 50, 300_000: 100, 10_000_000: 160, 100_000_000: 200, 500_000_000: 300}
_SKIPGRAM_RATES = {0: 0.05, 300_000: 0.025, 5_000_000: 0.05}

_TOKENS_A_THREAD = 1_000_000  # Over all epochs. With less to do, a thread only adds noise.


def min_count(counts: NDArray[np.int64]) -> int:
    """Choose how often a word must occur, from the counts of all tokens."""
    return _for_size(_MIN_COUNTS, int(counts.sum()))


def adapt(settings: Settings, min_count: int, counts: NDArray[np.int64]) -> Plan:
    """Fill in every setting left open, from the counts of the kept words."""
    tokens = int(counts.sum())
    # Less text needs more passes: 30 at a million tokens, 10 at 20 million.
    epochs = settings.epochs or min(max(round(30 * (1e6 / tokens) ** 0.37), 3), 200)
    # Thin out words seen thousands of times. In a small vocabulary all are, so spare those near the average.
    sample = max(min(2000 / tokens, 1e-3), 1e-5, 0.5 / len(counts))
    chosen: dict[str, Any] = {
        "dim": _for_size(_DIMS, tokens),
        "window": 5,
        "negative": 5,
        "sample": float(f"{sample:.1g}"),
        "noise_power": 0.75,
        "min_count": min_count,
        "epochs": epochs,
        "learning_rate": _for_size(_SKIPGRAM_RATES, tokens) if settings.method == "skipgram" else 0.05,
        "threads": min(usable_cores(), 1 + tokens * epochs // _TOKENS_A_THREAD),
    }
    return Plan(**chosen | {name: value for name, value in asdict(settings).items() if value is not None})


def _for_size(values: dict[int, Value], tokens: int) -> Value:
    return values[max(size for size in values if size <= tokens)]
