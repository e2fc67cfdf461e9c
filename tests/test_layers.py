"""Imports point down the table in docs/architecture.md, and never form a circle."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/wordfield"
FILES = {".".join(file.relative_to(PACKAGE).with_suffix("").parts): file for file in PACKAGE.glob("*/**/*.py")}


def imports(file):
    """Yield the package's modules that a file imports, inside functions and for type checkers too."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        else:
            continue
        for name in names:
            if name == "wordfield":
                yield "api"
            elif name.startswith("wordfield.") and name.removeprefix("wordfield.") in FILES:
                yield name.removeprefix("wordfield.")


GRAPH = {module: set(imports(file)) for module, file in FILES.items()}
EDGES = [(module, other) for module, others in GRAPH.items() for other in others]


def folder(module):
    return module.partition(".")[0]


def test_imports_point_down_the_table():
    layout = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Layout")[2].partition("\n## ")[0]
    cells = re.findall(r"^\| (.*?) \|", layout, re.MULTILINE)
    rows = {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)/`", cell)}
    assert rows.keys() == set(map(folder, FILES))
    assert [(a, b) for a, b in EDGES if folder(a) != folder(b) and rows[folder(b)] <= rows[folder(a)]] == []


def test_no_files_import_each_other_in_a_circle():
    assert FILES.keys() <= set(TopologicalSorter(GRAPH).static_order())


def test_commands_call_only_the_api():
    """Below it they may take only what every layer uses, and the choices and defaults that their flags show."""
    used = {other for module, other in EDGES if folder(module) == "cli" and folder(other) not in ("cli", "api", "base")}
    assert [module for module in used if not module.endswith((".settings", ".options"))] == []
