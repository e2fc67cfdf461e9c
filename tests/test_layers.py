"""Imports point down the table in docs/architecture.md."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/wordfield"


def test_imports_point_down_the_table():
    layout = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Layout")[2].partition("## Rules")[0]
    cells = re.findall(r"^\| (.*?) \|", layout, re.MULTILINE)[1:]
    top = ""  # Stands for the modules that are in no folder.
    rows = {folder: row for row, cell in enumerate(cells) for folder in re.findall(r"`(\w+)/`", cell) or [top]}
    wrong = []
    for file in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__main__.py"}:
        own = top if file.parent == PACKAGE else file.relative_to(PACKAGE).parts[0]
        for name in re.findall(r"^ *(?:from|import) wordfield\b\.?(\w*)", file.read_text("utf-8"), re.MULTILINE):
            other = name if name in rows else top
            if other != own and rows[other] <= rows[own]:
                wrong.append(f"{file.relative_to(PACKAGE)} imports wordfield.{name}")
    assert wrong == []
