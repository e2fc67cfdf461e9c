"""Commands that group their help, and answer another tool's flags and commands with ours."""

import re
from collections.abc import Callable
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

from wordfield.base.errors import SettingError
from wordfield.base.peers import refuse_command, refuse_peer_names

_WORD_AFTER_ONE_DASH = re.compile("-[A-Za-z][-_A-Za-z]+")


class Command(TyperCommand):
    """Looks at the flags before the parser does, which would read `-output x` as `-o utput x`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a peer's flags, then parse."""
        if not ctx.resilient_parsing:  # As it is while the shell asks for completions.
            options = [option for option in self.get_params(ctx) if isinstance(option, TyperOption)]
            takes_value = {
                flag: not option.is_flag for option in options for flag in option.opts + option.secondary_opts
            }
            given = _flags(args, takes_value)
            refuse_peer_names(given, takes_value)
            for flag in filter(_WORD_AFTER_ONE_DASH.fullmatch, given):
                ctx.fail(f"No such option: {flag}. Long options have two dashes, and `--` goes before such a word.")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """List the flags by panel. Typer does that only with rich, whose import would double the time of --help."""
        entries = [(one, record) for one in self.get_params(ctx) if (record := one.get_help_record(ctx))]
        _write_panels(formatter, entries, lambda one: f"{one.param_type_name.title()}s")


class Root(TyperGroup):
    """Knows the peers' commands."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a peer's command, then parse."""
        if args and args[0] not in self.commands and not ctx.resilient_parsing:
            refuse_command(args[0])
            if args[0].startswith("-") and "-train" in args:  # word2vec has flags, but no commands.
                raise SettingError("A command comes first. Use: wordfield train TEXT -o OUT")
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List the commands by panel."""
        entries = [(one, (name, one.get_short_help_str(formatter.width))) for name, one in self.commands.items()]
        _write_panels(formatter, entries, lambda _: "Commands")


def _write_panels(formatter: Any, entries: list[tuple[Any, tuple[str, str]]], default: Callable[[Any], str]) -> None:
    panels: dict[str, list[tuple[str, str]]] = {}
    for entry, record in entries:
        title = getattr(entry, "rich_help_panel", None)  # In older releases of Typer, --help has none.
        panels.setdefault(title or default(entry), []).append(record)
    for title, records in panels.items():
        with formatter.section(title):
            formatter.write_dl(records)


def _flags(arguments: list[str], takes_value: dict[str, bool]) -> list[str]:
    """Pick out the flags, passing over values and whatever follows `--`."""
    flags, rest = [], iter(arguments)
    for argument in rest:
        if argument == "--":
            break
        if argument.startswith("-"):
            flags.append(argument.partition("=")[0])
        if takes_value.get(argument):
            next(rest, None)
    return flags
