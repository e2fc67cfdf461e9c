"""docs/moving.md holds the tables of base/peer_names.py. Run this file to print them."""

import re
from pathlib import Path

import wordfield as wf
from wordfield.base import peer_names


def code(names):
    return ", ".join(f"`{name}`" for name in names.split())


def settings_table():
    rows = [[*map(code, row.theirs), code(row.ours), row.note] for row in peer_names.SETTINGS]
    return table(["gensim", "fastText", "word2vec", "GloVe", "wordfield", "Note"], rows)


def commands_table():
    rows = [[*map(code, row[1:]), f"`wordfield {row.ours}`"] for row in peer_names.COMMANDS]
    return table(["fastText", "word2vec", "GloVe", "wordfield"], rows)


def table(header, rows):
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def test_the_guide_has_the_tables_that_messages_use():
    page = (Path(__file__).parents[2] / "docs/moving.md").read_text("utf-8")
    assert f"\n\n{settings_table()}\n\n" in page
    assert f"\n\n{commands_table()}\n\n" in page


def test_each_python_name_in_the_guide_is_ours_or_is_answered():
    page = (Path(__file__).parents[2] / "docs/moving.md").read_text("utf-8").partition("## gensim's names")[2]
    cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    names = {name for cell in cells for name in re.findall(r"(?:^|, )`(\w+)(?=[`(\[])", cell)}
    assert len(names) > 40
    assert names - {*" ".join(peer_names.NAMES).split(), *dir(wf.Vectors), *dir(wf.Classifier), "len"} == set()


if __name__ == "__main__":
    print(commands_table(), settings_table(), sep="\n\n")
