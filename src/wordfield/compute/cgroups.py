"""The limits that Linux control groups, and so containers, set on this process."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def cpu_quotas(root: Path = Path("/")) -> Iterator[float]:
    """Yield, in cores, each quota set on this process's Linux control groups or their ancestors."""
    for quota, period in cgroup_limits("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"], root):
        yield quota / period


def cgroup_limits(controller: str, new: list[str], old: list[str], root: Path = Path("/")) -> Iterator[list[int]]:
    """Yield the numbers in the files of each group that sets a limit. Versions 2 and 1 name the files differently."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        mount, files = (f"sys/fs/cgroup/{controller}", old) if controllers else ("sys/fs/cgroup", new)
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # No such file, or the limit "max".
                fields = " ".join((root / mount / folder / file).read_text() for file in files)
                numbers = list(map(int, fields.split()))
                if numbers[0] > 0:
                    yield numbers
