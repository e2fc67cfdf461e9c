from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

TOPICS = ("food", "sport", "travel")


class Planted:
    """Sentences whose label shows in their words, and vectors that also know words which no sentence has."""

    def __init__(self):
        self.random = np.random.default_rng(0)
        spellings = ["".join(self.random.choice(list("abcdefghijklmnopqrstuvwxyz"), 7)) for _ in range(140)]
        self.seen = {topic: spellings[30 * i : 30 * i + 25] for i, topic in enumerate(TOPICS)}
        self.unseen = {topic: spellings[30 * i + 25 : 30 * i + 30] for i, topic in enumerate(TOPICS)}
        self.filler = spellings[90:]
        matrix = 0.3 * self.random.normal(size=(140, 12))
        matrix[np.arange(90), np.arange(90) // 30] += 1
        self.vectors = wf.Vectors([word.title() for word in spellings], matrix)

    def rows(self, count, seed=0):
        random = np.random.default_rng(seed)
        return [
            (" ".join([*random.choice(self.seen[topic], 2), *random.choice(self.filler, random.integers(5))]), topic)
            for topic in random.choice(TOPICS, count).tolist()
        ]


@pytest.fixture(scope="session")
def planted():
    return Planted()


@pytest.fixture(scope="session")
def emoji():
    return Path(__file__).parents[2] / "examples/emoji-train.csv", Path(__file__).parents[2] / "examples/emoji-test.csv"
