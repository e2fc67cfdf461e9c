"""Whether a model fits in memory."""

import math
import os
from contextlib import suppress

from wordfield.base.errors import SettingError, option_name
from wordfield.compute.cgroups import cgroup_limits
from wordfield.training.settings import Plan

_COUNTS_BYTES = 2 << 30


def usable_memory() -> float:
    """Return the bytes that this process may use, by the machine, its container and its `ulimit`."""
    limits = [math.inf, *(limit for (limit,) in cgroup_limits("memory", ["memory.max"], ["memory.limit_in_bytes"]))]
    with suppress(ImportError):  # On Windows.
        import resource

        limits += [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), resource.getrlimit(resource.RLIMIT_AS)[0]]
    return min(limit for limit in limits if limit > 0)


def counts_memory(given: int | None) -> int:
    """Return the memory budget for GloVe's counts, in bytes."""
    return given or int(min(_COUNTS_BYTES, usable_memory() / 4))


def check_fits(words: int, ngrams: int, plan: Plan, given: int | None) -> None:
    """Refuse a model that needs too much memory. The peak is two copies, when it is post-processed and saved."""
    needed = 2 * 4 * plan.dim * (2 * words + ngrams)
    limit, whose = usable_memory(), "this machine allows"
    if given and given < limit and plan.method != "glove":
        limit, whose = given, f"{option_name('memory')} allows"
    if needed > limit:
        rows = f"{words:,} words" + (f" and {ngrams:,} n-grams" if ngrams else "")
        raise SettingError(
            f"A model of {rows} in {plan.dim:,} dimensions needs {size_name(needed)} of memory, and {whose} "
            f"{size_name(limit)}. Lower {option_name('dim')} or {option_name('max_words')}, "
            f"or raise {option_name('min_count')}."
        )


def size_name(count: float) -> str:
    """Format a number of bytes as `--memory` parses it."""
    return f"{count / 2**30:,.1f} GB" if count >= 2**30 else f"{count / 2**20:,.1f} MB"
