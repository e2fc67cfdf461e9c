"""Run the very code that the manual shows."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from matplotlib import font_manager

from wordfield.cli.main import app

PROJECT = Path(__file__).parents[2]
PAGES = sorted(str(page.relative_to(PROJECT)) for page in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])
TUTORIALS = [f"docs/tutorials/{name}{language}.md" for name in ("poems", "emojify") for language in ("", ".zh")]
TUTORIALS.append("docs/tutorials/changes.md")
NO_EXAMPLES = {"CHANGELOG", "api", "architecture", "benchmarks", "development", "install", "limits"}

BLOCK_OR_ROW = re.compile(r"^```(\w*)\n(.*?)^```|^(\|[^\n]*)", re.DOTALL | re.MULTILINE)
ONLY_PARSED = re.compile(r"\b(TEXT|VECTORS|FILE|TABLE|MODEL)\b|hf://|--cluster|\bcluster=")
ROOT = typer.main.get_command(app)


def examples(page):
    """Yield (language, code) for each Python block, each command, and each call in a table."""
    for language, block, row in BLOCK_OR_ROW.findall((PROJECT / page).read_text("utf-8")):
        if language == "python":
            yield language, block
        for code in block.replace("\\\n", "").splitlines() if language == "sh" else re.findall("`(.+?)`", row):
            if code.startswith("wordfield "):
                yield "sh", code
            elif row and re.match(r"(wf|vectors|classifier)(\.|\[| = )|.* in vectors$|len\(vectors", code):
                yield "python", code


def run_command(line, monkeypatch):
    """Run a command in this process, which spares each its start-up."""
    words = shlex.split(re.sub(r"\[.*?\]|\| head", "", line), comments=True)[1:]
    if ONLY_PARSED.search(line):
        command = ROOT
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("wordfield", words)
        return
    words, piped = (words[:-2], words[-1]) if "<" in words else (words, "queries.txt")
    with open(piped, encoding="utf-8") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert not ROOT.main(words, "wordfield", standalone_mode=False)


def run_page(page, names, monkeypatch):
    found = list(examples(page))
    assert found
    for language, code in found:
        try:
            if language == "sh":
                run_command(code, monkeypatch)
            elif (program := compile(code, page, "exec")) and not ONLY_PARSED.search(code):
                exec(program, names)
        except Exception as error:
            error.add_note(f"In {page}:\n{code}")
            raise


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in TUTORIALS and Path(page).stem not in NO_EXAMPLES]
)
def test_a_pages_examples_run(page, names, monkeypatch):
    run_page(page, names, monkeypatch)


STAND_INS = """
from typing import Any
import wordfield as wf
vectors: wf.Vectors; model: wf.Vectors; a: wf.Vectors; b: wf.Vectors; classifier: wf.Classifier
corpus: Any; sentences: list[list[str]]; array: Any; fruit: list[str]; queries: list[str]; in_stock: list[str]
"""
MISTAKES = [
    'wf.train("a.txt", dimm=100)',
    'wf.train("a.txt", method="skipgarm")',
    'wf.train("a.txt", header="yes")',
    "wf.nonsense",
    'wf.load_vectors("a.wf").predict("a")',
    'wf.load_classifier("a.wf").predict("a")["lable"]',
]


def test_mypy_accepts_the_manual_and_refuses_mistakes(tmp_path):
    for page in PAGES:
        code = "\n".join(code for language, code in examples(page) if language == "python" and "TEXT" not in code)
        if Path(page).stem not in NO_EXAMPLES:
            (tmp_path / (re.sub(r"\W", "_", page) + ".py")).write_text(
                STAND_INS * (page not in TUTORIALS) + code, "utf-8"
            )
    (tmp_path / "mistakes.py").write_text(
        "\n".join(["import wordfield as wf", *MISTAKES, 'wf.load("a").most_similar("a")'])
    )
    command = [sys.executable, "-m", "mypy", "--allow-untyped-defs", "--allow-untyped-calls", "--allow-any-generics"]
    report = subprocess.run([*command, *tmp_path.iterdir()], cwd=PROJECT, capture_output=True, text=True).stdout
    errors = set(re.findall(r"(\w+)\.py:(\d+): error", report))
    assert errors == {("mistakes", str(line + 2)) for line in range(len(MISTAKES))}, report


@pytest.mark.parametrize("page", [page for page in TUTORIALS if "poems" in page])
def test_the_poem_tutorial_shows_what_it_says(page, names, monkeypatch):
    names.clear()
    run_page(page, names, monkeypatch)
    reciter, poet, test = names["reciter"], names["poet"], names["test"]
    assert len(names["poems"]) == 56
    assert reciter.predict("明")[0][0] == "月"
    assert reciter.perplexity(names["train"]) < 2
    assert poet.perplexity(test) < len(names["vocabulary"]) < reciter.perplexity(test)
    assert poet.losses[-1] == pytest.approx(min(poet.losses), rel=0.05)
    assert poet.perplexities[-1] > min(poet.perplexities)
    assert names["acrostic"][::8] == "春江花月"
    assert set(names["rhymed"][10::12]) <= set("东风中红空同通翁丛桐蓬篷鸿虹穷虫童笼")
    assert "月" in names["moonlit"]
    assert re.fullmatch(r"\w{5}，\w{6}。\w{2}、\w{4}。\w{5}。", names["ci"])


def test_the_emoji_tutorial_shows_what_it_says(names, monkeypatch):
    names.clear()
    run_page("docs/tutorials/emojify.md", names, monkeypatch)
    mean, sentences = names["mean"], names["sentences"]
    assert names["toy"].analogy("man", "woman", "king")[0][0] == "queen"
    for trained in ("skipgram", "glove"):
        assert {"day", "year"} & dict(names[trained].most_similar("month")).keys()
    assert not any(re.search("tasty|supper", text) or text in sentences for text, _ in names["rows"])
    assert mean.predict("a tasty supper")["label"] == "🍴"
    assert np.allclose(*mean.probabilities(["happy then sad", "sad then happy"]), atol=1e-5)
    labels = {name: [one["label"] for one in names[name].predict(sentences)] for name in ("mean", "lstm")}
    assert labels["mean"] != labels["lstm"] == ["😄", "😞", "😞", "😄"]


def test_the_chinese_emoji_tutorial_shows_what_it_says(names, monkeypatch):
    if not (os.environ.get("CI") or any("CJK" in Path(path).name for path in font_manager.findSystemFonts())):
        pytest.skip("No Noto CJK font is installed.")
    names.clear()
    run_page("docs/tutorials/emojify.zh.md", names, monkeypatch)
    mean, sentences, skipgram = names["mean"], names["sentences"], names["skipgram"]
    assert names["toy"].analogy("男人", "女人", "国王")[0][0] == "女王"
    for trained in ("skipgram", "glove"):
        assert {"米饭", "面条"} & dict(names[trained].most_similar("饺子", topn=5)).keys()
    assert skipgram.most_similar("餃子") == skipgram.most_similar("饺子")
    assert not any(re.search("可口|夜宵", text) or text in sentences for text, _ in names["rows"])
    assert mean.predict("可口的夜宵")["label"] == "🍴"
    assert np.allclose(*mean.probabilities(["本来开心，后来难过", "本来难过，后来开心"]), atol=1e-5)
    labels = {name: [one["label"] for one in names[name].predict(sentences)] for name in ("mean", "lstm")}
    assert labels["mean"] != labels["lstm"] == ["😄", "😞", "😞", "😄"]


def test_the_tutorial_on_change_shows_what_it_says(names, monkeypatch):
    names.clear()
    run_page("docs/tutorials/changes.md", names, monkeypatch)
    assert {course.word for course in names["result"].changed} == {"cloud", "stream"}
    assert names["control"].changed == [] and names["figure"].asked[2].p > 0.05
    farmer, clerk, nurse = names["jobs"]
    assert [farmer["word"], nurse["word"]] == ["farmer", "nurse"]
    assert farmer["high"] < 0 < nurse["low"] and clerk["low"] < 0 < clerk["high"]


def test_the_runner_shows_and_runs_each_block(tmp_path, monkeypatch, capsys):
    (tmp_path / "page.md").write_text("```python\nx = 6\n```\n\n```sh\nls\n```\n\n```python\nprint(7 * x)\n```\n")
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "page.md")])
    runpy.run_path(str(PROJECT / "examples/run_tutorial.py"))
    assert list(filter(None, capsys.readouterr().out.splitlines())) == [">>> x = 6", ">>> print(7 * x)", "42"]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    page = PROJECT / page
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!http)([\w./-]*)(?:#([\w-]+))?[)"]', page.read_text("utf-8")):
        text = (page.parent / target if target else page).read_text("utf-8")
        headings = [re.sub(r"[^\w -]", "", line).strip().replace(" ", "-") for line in re.findall("(?m)^#+ .*", text)]
        assert not anchor or anchor in map(str.lower, headings), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page for page in PAGES if page.startswith("docs/") and f"]({page})" not in readme] == []
