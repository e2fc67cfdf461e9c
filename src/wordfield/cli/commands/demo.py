"""`wordfield demo`: train on the prose in Python's own standard library."""

import os
import re
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import wordfield as wf
from wordfield.base.errors import InputError
from wordfield.cli import options
from wordfield.cli.console import print_json, print_rows, progress_display, tell

_WORDS = ["directory", "socket", "unicode", "thread", "error", "month", "parser", "windows"]
_ANALOGIES = [("read", "reading", "write"), ("encode", "encoder", "decode"), ("file", "files", "module")]
_SHOWN = 6
_MAPPED = 5000

# Not every Python ships these, and their text is of other kinds.
_SKIPPED_FOLDERS = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings", "__pycache__"}
_PROSE = re.compile(r'"""(.*?)"""|((?:[ \t]#[ ].*?\n[ \t]*|^#[ ].*?\n)+)', re.DOTALL | re.MULTILINE)


def demo(as_json: options.Json = False) -> None:
    """Train on the prose in Python's standard library, show the result, and map it."""
    seconds: dict[str, float] = {}

    @contextmanager
    def step(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - started

    library = Path(sysconfig.get_path("stdlib"))
    tell(f"Collecting the docstrings and comments in {library}")
    with progress_display() as progress:
        with step("collect the text"):
            paragraphs = list(dict.fromkeys(filter(str.strip, _paragraphs(library))))
        if len(paragraphs) < 1000:
            raise InputError(f"This Python has no source files in {library}. Try `wordfield train` on your own text.")
        with step("tokenize"):
            corpus = wf.Corpus(paragraphs, progress=progress)
        with step("train"):
            vectors = wf.train(corpus, progress=progress)
    with step("answer"):
        neighbours = {word: [near for near, _ in vectors.most_similar(word, topn=_SHOWN)] for word in _WORDS}
        analogies = [(a, b, c, vectors.analogy(a, b, c)[0][0]) for a, b, c in _ANALOGIES]
    with step("map"):
        page = _unused_path()
        wf.explore(vectors, top=_MAPPED, title="The words of Python's library").save(page)

    if as_json:
        solved = [{"question": question, "answer": answer} for *question, answer in analogies]
        print_json({"neighbours": neighbours, "analogies": solved, "seconds": seconds, "page": str(page)})
        return
    print("\nNearest neighbours")
    print_rows([(f"  {word}", ", ".join(near)) for word, near in neighbours.items()])
    print("\nAnalogies")
    print_rows([(f"  {a} is to {b} as {c} is to", answer) for a, b, c, answer in analogies])
    print("\nTime (the first run also compiles)")
    print_rows([(f"  {name}", f"{taken:.2f} s") for name, taken in seconds.items()])
    print("\nNow on your own text:\n  wordfield train my.txt -o my.wf\n  wordfield similar my.wf WORD")
    print("\nOpen this map of the words in a browser:")
    print_rows([[f"  {page}"]])


def _unused_path() -> Path:
    """Find a name that no file has, in the working folder if that can be written."""
    folder = Path.cwd() if os.access(".", os.W_OK) else Path(tempfile.mkdtemp())
    paths = (folder / f"wordfield-demo{f'-{number}' * (number > 1)}.html" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def _paragraphs(library: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(library):
        folders[:] = sorted(set(folders) - _SKIPPED_FOLDERS)
        for name in sorted(files):
            if name.endswith(".py"):
                for docstring, comment in _PROSE.findall(Path(folder, name).read_text("utf-8", "replace")):
                    yield from re.split(r"\n\s*\n", docstring or comment)
