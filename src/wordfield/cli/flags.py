"""Groups of flags that several commands share, each handed to a command as one argument."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def flag(name: str, annotation: Any, default: object = None) -> Parameter:
    """Describe a flag as Typer reads it."""
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def in_place_of(parameter: str, flags: list[Parameter], gather: Callable[[dict[str, Any]], object]) -> Decorator:
    """Put flags in place of a command's keyword-only parameter, which gets what `gather` makes of their values."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(*arguments: Any, **given: Any) -> None:
            given[parameter] = gather({one.name: given.pop(one.name, one.default) for one in flags})
            command(*arguments, **given)

        own = signature(command)
        parameters = [new for old in own.parameters.values() for new in (flags if old.name == parameter else [old])]
        run.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        return run

    return decorate
