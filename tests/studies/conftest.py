import numpy as np
import polars as pl
import pytest


def write_archive(seed=0, documents=60, rows=12, moves=None, habits=0):
    """Rows on four topics. From 1930 on, each word of `moves` is written as another.

    Each document has some `habits`: words that it alone uses in another topic.
    """
    random, table = np.random.default_rng(seed), []
    words = np.array([[f"t{topic}w{word}" for word in range(10)] for topic in range(4)])
    for document in range(documents):
        year, own = 1900 + document * 60 // documents, words.copy()
        for word in random.choice(10, habits, replace=False):
            own[:, word] = random.permutation(own[:, word])
        for topic in random.integers(4, size=rows):
            line = [(moves or {}).get(word, word) if year >= 1930 else word for word in random.choice(own[topic], 8)]
            table.append((f"d{document}", year, "early" if year < 1930 else "late", " ".join(line)))
    return pl.DataFrame(table, ["document", "year", "era", "text"], orient="row")


@pytest.fixture(scope="session")
def archive():
    return write_archive


@pytest.fixture(scope="session")
def swapped():
    return write_archive(moves={"t0w0": "t1w0", "t1w0": "t0w0"})
