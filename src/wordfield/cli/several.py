"""Options that take several values after one flag, which the parser cannot do itself."""

from typing import Any

from wordfield.cli import parsing


class Command(parsing.Command):
    """An option whose metavar ends in `...` takes every word up to the next option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Repeat the flag before each further word, then parse."""
        flags = {flag for one in self.get_params(ctx) if (one.metavar or "").endswith("...") for flag in one.opts}
        spelt: list[str] = []
        taking = None
        for argument in args:
            if argument.startswith("-"):
                flag = argument.partition("=")[0]
                taking = flag if flag in flags and "--" not in spelt else None
            elif taking and spelt[-1] != taking:
                spelt.append(taking)
            spelt.append(argument)
        return super().parse_args(ctx, spelt)
