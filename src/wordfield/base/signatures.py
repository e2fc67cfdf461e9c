"""The decorator of every public function."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any, TypeVar, cast, get_args

from wordfield.base.errors import SettingError, option_name
from wordfield.base.peers import refuse_keywords, refuse_peer_names

Function = TypeVar("Function", bound=Callable[..., Any])


def public(function: Function) -> Function:
    """Check a call's keywords, and list those of `**keywords: Unpack[...]` in its signature, for `help`."""
    declared = signature(function)
    parameters = {one.name: one for parameter in declared.parameters.values() for one in _expanded(parameter)}
    switches = {name for name, one in parameters.items() if one.annotation in (bool, bool | None)}

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if keywords:
            if keywords.get("workers") is not None:  # Without a cluster, it is gensim's word for threads.
                refuse_peer_names([name for name, value in keywords.items() if value is not None], parameters, "=")
            refuse_keywords(keywords, parameters)
            for name in switches.intersection(keywords):
                if keywords[name] not in (True, False, None):
                    raise SettingError(f"{option_name(name)} must be True or False, not {keywords[name]!r}.")
        return function(*arguments, **keywords)

    call.__signature__ = declared.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    return cast(Function, call)


def _expanded(parameter: Parameter) -> list[Parameter]:
    if parameter.kind is not Parameter.VAR_KEYWORD:
        return [parameter]
    keywords = get_args(parameter.annotation)[0].__annotations__
    return [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in keywords.items()]
