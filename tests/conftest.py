import os
import signal
import subprocess
import sys
import tempfile

import numpy as np
import pytest
from hypothesis import settings

# A run compiles afresh unless given a cache, so that compiling is tested too.
_cache = tempfile.TemporaryDirectory()
os.environ.setdefault("NUMBA_CACHE_DIR", _cache.name)

# A shell makes its background jobs ignore Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


class Topics:
    """Text with planted structure: each line draws its words from one topic."""

    def __init__(self, topics=4, words=15, lines=2000, length=10):
        random = np.random.default_rng(0)
        self.lines = [
            " ".join(f"t{topic}w{word}" for word in random.integers(words, size=length))
            for topic in random.integers(topics, size=lines)
        ]

    @staticmethod
    def purity(vectors, neighbours=3):
        """The share of nearest neighbours that come from a word's own topic."""
        return np.mean(
            [
                other.split("w")[0] == word.split("w")[0]
                for word in vectors.words
                for other, _ in vectors.most_similar(word, topn=neighbours)
            ]
        )


@pytest.fixture(scope="session")
def make_topics():
    return Topics


@pytest.fixture(scope="session")
def topics():
    return Topics()


@pytest.fixture
def topics_file(topics, tmp_path):
    path = tmp_path / "topics.txt"
    path.write_text("\n".join(topics.lines))
    return path


@pytest.fixture
def lines_of():
    """Read a source, and give back each line's tokens."""
    import wordfield as wf

    def read(source, **options):
        corpus = wf.Corpus(source, **options)
        tokens = corpus.decode(corpus.ids)
        return [tokens[start:stop] for start, stop in zip(corpus.offsets, corpus.offsets[1:], strict=False)]

    return read


@pytest.fixture
def wordfield(tmp_path):
    """Run the command in a process of its own, in the test's folder."""

    def run(*arguments, stdin="", ok=True, **options):
        command = [sys.executable, "-m", "wordfield", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    return run


@pytest.fixture
def load(tmp_path):
    """Load vectors from bytes or text, under a name that says nothing of the format."""
    import wordfield as wf

    def read(content, name="vectors.dat", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return wf.load(tmp_path / name, **options)

    return read


@pytest.fixture(scope="session")
def pair():
    """The same random vectors, as ours and as gensim's."""
    from gensim.models import KeyedVectors

    import wordfield as wf

    words = [f"w{i}" for i in range(2500)] + [f"W{i}" for i in range(500)]
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(3000, 20)) * random.uniform(0.1, 10, (3000, 1))).astype(np.float32)
    theirs = KeyedVectors(20)
    theirs.add_vectors(words, matrix)
    return wf.Vectors(words, matrix), theirs
