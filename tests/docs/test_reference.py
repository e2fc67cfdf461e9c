"""docs/api.md is made from the docstrings. Run this file to write it again."""

import inspect
import re
from functools import cached_property
from pathlib import Path
from typing import get_args, is_typeddict

import wordfield as wf
from wordfield.api import results

PAGE = Path(__file__).parents[2] / "docs/api.md"
HEAD = """# Python reference

Made from the docstrings. Every keyword is typed, so an editor and mypy check your calls.
A `**Group` in a signature stands for [shared keywords](#shared-keywords), for which `None` is the default.
The [result types](#results) are in `wordfield.api.results`.
"""


def typed(annotation):
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"ForwardRef\('(.*?)'\)", r"\1", re.sub(r"\b(?:\w+\.)+(?=\w)", "", text)).replace("NoneType", "None")
    text = re.sub(r"ndarray\[tuple\[.*?\], dtype\[(\w+)\]\]", r"NDArray[\1]", text)
    while union := re.search(r"(Optional|Union)\[((?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*)\]", text):
        parts = re.sub(r"(\[(?:[^][]|\[[^][]*\])*\])|, ", lambda found: found[1] or " | ", union[2])
        text = text.replace(union[0], parts + " | None" * (union[1] == "Optional"))
    return text


def prose(thing):
    text, _, arguments = (inspect.getdoc(thing) or "").partition("\nArgs:\n")
    return "\n".join([text, *(f"- `{name}`: {' '.join(rest.split())}" for name, rest in described(arguments))]).strip()


def described(arguments):
    return re.findall(r"^    (\w+): (.*(?:\n        .*)*)", arguments, re.MULTILINE)


def entry(name, function, groups, thing=None):
    signature, parts = inspect.signature(inspect.unwrap(function)), []
    for one in signature.parameters.values():
        if one.kind is one.VAR_KEYWORD:
            groups.append(get_args(one.annotation)[0])
            parts.append(f"**{groups[-1].__name__}")
        elif one.name != "self":
            parts += ["*"] * (one.kind is one.KEYWORD_ONLY and "*" not in parts)
            default = "" if one.default is one.empty else f" = {getattr(one.default, '__name__', repr(one.default))}"
            parts.append(f"{one.name}: {'Progress' if one.name == 'progress' else typed(one.annotation)}{default}")
    inside = ", ".join(parts) if len("".join(parts)) < 70 else "".join(f"\n    {part}," for part in parts) + "\n"
    result = "" if thing else f" -> {typed(signature.return_annotation)}"
    return f"### {name}\n\n```text\n{name}({inside}){result}\n```\n\n{prose(thing or function)}\n"


def reference():
    groups, exported = [], {name: getattr(wf, name) for name in wf.__all__}
    parts = [HEAD, "## Functions\n"]
    parts += [entry(f"wf.{name}", one, groups) for name, one in exported.items() if inspect.isfunction(one)]
    for kind in (wf.Vectors, wf.Index, wf.Classifier, wf.LanguageModel, wf.Corpus):
        is_made_by_users = kind in (wf.Vectors, wf.Corpus)
        parts.append(f"## {kind.__name__}\n")
        parts.append(
            entry(f"wf.{kind.__name__}", kind.__init__, groups, kind) if is_made_by_users else prose(kind) + "\n"
        )
        members = [(name, one) for name, one in inspect.getmembers(kind) if not name.startswith("_")]
        properties = [
            f"- `{name}`: {prose(one)}\n" for name, one in members if isinstance(one, property | cached_property)
        ]
        parts += ["".join(properties)] * bool(properties)
        parts += [
            entry(f"{kind.__name__}.{name}", one, groups) for name, one in members if hasattr(one, "__signature__")
        ]
    parts.append("## Shared keywords\n")
    parts += [f"- **{group.__name__}**: {', '.join(group.__annotations__)}" for group in dict.fromkeys(groups)]
    parts.append("\n| Keyword | Type | Meaning |\n|---|---|---|")
    for name, (kind, text) in keywords(groups).items():
        parts.append(f"| `{name}` | `{typed(kind).removesuffix(' | None').replace('|', chr(92) + '|')}` | {text} |")
    parts.append("\n## Results\n\n| Type | Holds | Meaning |\n|---|---|---|")
    for kind in filter(inspect.isclass, map(vars(results).get, results.__all__)):
        names = [f'"{name}"' if is_typeddict(kind) else f".{name}" for name in getattr(kind, "__annotations__", ())]
        parts.append(f"| {kind.__name__} | {', '.join(names)} | {' '.join(prose(kind).split())} |")
    return "\n".join(parts) + "\n"


def keywords(groups):
    """Give each shared keyword's type and meaning, from the class that declares it."""
    types = {name: kind for group in groups for name, kind in group.__annotations__.items()}
    modules = dict.fromkeys(map(inspect.getmodule, groups))
    declaring = [one for module in modules for one in vars(module).values() if is_typeddict(one)]
    texts = dict(pair for one in declaring for pair in described(inspect.getdoc(one)))
    return {name: (kind, texts[name]) for name, kind in types.items()}


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), f"Run: python {__file__}"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
