"""Answering another tool's name for a setting, a command or an attribute with ours."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from wordfield.base.errors import SettingError, listing
from wordfield.base.peer_names import COMMANDS, NAMES, SETTINGS, Setting


def no_attribute(owner: str, name: str) -> AttributeError:
    """Say that an attribute is missing, and what to use if it is a peer's."""
    advice = "".join(f". Use {ours}." for theirs, ours in NAMES.items() if name in theirs.split())
    return AttributeError(f"{owner} has no attribute {name!r}{advice}")


def missing_attribute(model: object, name: str) -> Any:
    """Serve as a model's `__getattr__`, which Python also calls after a property has raised `AttributeError`."""
    if hasattr(type(model), name):
        return object.__getattribute__(model, name)
    raise no_attribute(f"{type(model).__name__!r} object", name)


def _bare(name: str) -> str:
    """Make `-minCount`, `--min-count` and `min_count` the same."""
    return re.sub("[-_]", "", name).lower()


def _advice(typed: str, ours: Mapping[str, str]) -> str | None:
    """Say what to type instead. `ours` gives each accepted option by its bare name."""
    name = _bare(typed)
    rows = [row for row in SETTINGS if name in map(_bare, " ".join(row.theirs).split())]
    if name in ours and name != "workers":
        rows = [*(row for row in rows if _bare(row.ours) == name), Setting(name)]
    for row in rows:
        if not row.ours:
            return f"Leave it out. {row.note}"
        if _bare(row.ours) in ours:
            return f"Use {ours[_bare(row.ours)]}. {row.note}".strip()
    return "Leave it out. There is no such setting here." if rows else None


def refuse_peer_names(given: Collection[str], accepted: Collection[str], ending: str = "") -> None:
    """Give our name for each of these flags or keywords that is a peer's. Other unknown ones pass."""
    has_cluster = "cluster" in map(_bare, given)  # Without one, `workers` is gensim's word for threads.
    unknown = [name for name in given if name not in accepted or (_bare(name) == "workers" and not has_cluster)]
    ours = {_bare(name): name + ending for name in accepted} if unknown else {}
    if lines := [f"\n  {name}{ending}  {advice}" for name in unknown if (advice := _advice(name, ours))]:
        raise SettingError("wordfield has its own names for some settings." + "".join(lines))


def refuse_keywords(given: Collection[str], accepted: Collection[str]) -> None:
    """Refuse every keyword that is not accepted, with our name if it is a peer's."""
    if unknown := [name for name in given if name not in accepted]:
        from difflib import get_close_matches

        refuse_peer_names(unknown, accepted, "=")
        close = get_close_matches(unknown[0], accepted)
        advice = f"Did you mean {listing(close)}?" if close else f"The settings are {listing(list(accepted), 60)}."
        raise SettingError(f"There is no setting {listing(unknown)}. {advice}")


def refuse_command(typed: str) -> None:
    """Give our command for a peer's."""
    for command in COMMANDS:
        if _bare(typed) in map(_bare, " ".join(command[1:]).split()):
            raise SettingError(f"There is no command {typed!r}. Use: wordfield {command.ours}")
