from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

CHARACTERS = "春江花月夜山水風雲天地人心明白日高長"


@pytest.fixture(scope="session")
def poems():
    """Quatrains of five, with the stray marks and letters that editors add."""
    random = np.random.default_rng(0)
    verses = ["".join(random.choice(list(CHARACTERS), 5)) for _ in range(1200)]
    lines = ["{}，{}。{}，{}。".format(*verses[i : i + 4]) for i in range(0, 1200, 4)]
    return [*lines, *(f"{chr(0x6000 + i)}（一作「a」）？" for i in range(100))]


@pytest.fixture(scope="session")
def poet(poems):
    return wf.train_language_model(poems, tokenizer="han", dim=16, hidden=32, epochs=8)


@pytest.fixture(scope="session")
def drinker():
    lines = ["I want a glass of orange juice."] * 6 + ["I want a glass of red wine."] * 3 + ["I want a cup of tea."]
    return wf.train_language_model(lines, context=4)


@pytest.fixture(scope="session")
def quatrains():
    return (Path(__file__).parents[2] / "examples/poems.txt").read_text("utf-8").split()
