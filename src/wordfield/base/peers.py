"""Answering another tool's name for a setting, a command or an attribute with ours."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields
from functools import wraps
from inspect import Parameter, signature
from typing import Any, ParamSpec, TypeVar

from wordfield.base.errors import SettingError, listing
from wordfield.base.peer_names import COMMANDS, NAMES, SETTINGS, Spelling

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def no_attribute(owner: str, name: str) -> AttributeError:
    """Say that an attribute is missing, and what to use if it is a peer's."""
    advice = "".join(f". Use {ours}." for theirs, ours in NAMES.items() if name in theirs.split())
    return AttributeError(f"{owner} has no attribute {name!r}{advice}")


def _bare(name: str) -> str:
    """Make `-minCount`, `--min-count` and `min_count` the same."""
    return re.sub("[-_]", "", name).lower()


def _advice(typed: str, ours: Mapping[str, str], is_all: bool) -> str | None:
    """Say what to type instead. `ours` gives the spelling of each setting that is taken, by its bare name."""
    name = _bare(typed)
    rows = [row for row in SETTINGS if name in map(_bare, " ".join(row.theirs).split())]
    if name in ours and name != "workers":
        rows = [*(row for row in rows if _bare(row.ours) == name), Spelling(name)]
    for row in rows:
        if not row.ours:
            return f"Leave it out. {row.note}"
        if _bare(row.ours) in ours:
            return f"Use {ours[_bare(row.ours)]}. {row.note}".strip()
    return "Leave it out. There is no such setting here." if rows and is_all else None


def refuse_spellings(given: Collection[str], taken: Collection[str], ending: str = "", is_all: bool = False) -> None:
    """Give our spelling for each of these flags or keywords that is a peer's. Other unknown ones are let pass.

    If `taken` is all that there is, a peer's name for a setting that is not among them is answered too.
    """
    has_cluster = "cluster" in map(_bare, given)  # Without one, `workers` is gensim's word for threads.
    unknown = [name for name in given if name not in taken or (_bare(name) == "workers" and not has_cluster)]
    ours = {_bare(name): name + ending for name in taken} if unknown else {}
    if lines := [f"\n  {name}{ending}  {advice}" for name in unknown if (advice := _advice(name, ours, is_all))]:
        raise SettingError("wordfield has its own names for some settings." + "".join(lines))


def refuse_keywords(given: Collection[str], taken: Collection[str]) -> None:
    """Refuse every keyword that is not taken, with our spelling if it is a peer's."""
    if unknown := [name for name in given if name not in taken]:
        refuse_spellings(unknown, taken, "=", is_all=True)
        raise SettingError(f"There is no setting {listing(unknown)}.")


def refuse_command(typed: str) -> None:
    """Give our command for a peer's."""
    for command in COMMANDS:
        if _bare(typed) in map(_bare, " ".join(command[1:]).split()):
            raise SettingError(f"There is no command {typed!r}. Use: wordfield {command.ours}")


def explains_keywords(*settings: Any) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Make a function answer a peer's keywords with ours: its parameters, and the fields of these dataclasses."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        parameters = signature(function).parameters
        taken = {*parameters, *(field.name for kind in settings for field in fields(kind))}
        passes_on = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())

        @wraps(function)
        def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            if passes_on:
                refuse_spellings([name for name, value in keywords.items() if value is not None], taken, "=")
            else:
                refuse_keywords(keywords, taken)
            return function(*arguments, **keywords)

        return call

    return decorate
