"""Settings to suit a corpus. docs/training.md says how they were chosen."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.compute.threads import usable_cores
from wordfield.training.settings import Plan, Settings

# The value for a corpus of at least so many tokens.
_MIN_COUNTS = {0: 1, 5_000: 2, 50_000: 3, 300_000: 5, 300_000_000: 10}
_DIMS = {0: 50, 300_000: 100, 10_000_000: 128, 100_000_000: 200, 500_000_000: 300}

_TOKENS_A_THREAD = 1_000_000  # Over all epochs. With less to do, a thread only adds noise.


def min_count(counts: NDArray[np.int64]) -> int:
    """Choose how often a word must occur, from the counts of all tokens."""
    return _for_size(_MIN_COUNTS, int(counts.sum()))


def adapt(settings: Settings, min_count: int, counts: NDArray[np.int64]) -> Plan:
    """Fill in every setting left open, from the counts of the kept words."""
    tokens = int(counts.sum())
    # Less text needs more passes and can spare fewer tokens: 30 and 3e-4 at a million, 10 and 1e-4 at 20 million.
    scarcity = (1e6 / tokens) ** 0.37
    epochs = settings.epochs or min(max(round(30 * scarcity), 3), 200)
    # In a small vocabulary every word is frequent, so thin out only those well above the average.
    sample = max(3e-4 * scarcity, 0.5 / len(counts))
    chosen: dict[str, Any] = {
        "dim": _for_size(_DIMS, tokens),
        "window": 5,
        "negative": 5,
        "sample": float(f"{sample:.1g}"),
        "noise_power": 0.75,
        "min_count": min_count,
        "epochs": epochs,
        "learning_rate": 0.05,
        "threads": min(usable_cores(), 1 + tokens * epochs // _TOKENS_A_THREAD),
    }
    return Plan(**chosen | {name: value for name, value in asdict(settings).items() if value is not None})


def _for_size(values: dict[int, int], tokens: int) -> int:
    return values[max(size for size in values if size <= tokens)]
