import os

import numpy as np
import pytest

import wordfield as wf


@pytest.fixture(scope="session")
def groups():
    """Eight groups of 50 words around far-apart centres, the commonest first."""
    random = np.random.default_rng(0)
    numbers = np.arange(400)
    matrix = random.normal(size=(8, 30))[numbers % 8] + 0.6 * random.normal(size=(400, 30))
    return wf.Vectors([f"g{i % 8}w{i // 8}" for i in numbers], matrix, 1000 - numbers)


@pytest.fixture(scope="session")
def hostile():
    return [
        "</script>",
        "<img/src=x/onerror=alert(1)>",
        "$x$",
        "$\\frac{$",
        "<!--",
        "a&amp;b",
        '"',
        "__proto__",
        "$data",
    ]


@pytest.fixture(scope="session")
def lacking():
    """Skip for want of a program or a font, except in CI, which installs them."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def index():
    """Ninety documents on three subjects."""
    random = np.random.default_rng(0)
    subjects = ["piano violin chord melody tune", "tiger zebra otter badger heron", "flour butter oven dough yeast"]
    texts = [" ".join(random.choice(subjects[i % 3].split(), 12)) + f" code{i}x" for i in range(90)]
    return wf.build_index(texts)


@pytest.fixture(scope="session")
def unordered():
    """1,300 words with no counts and in no order. The 200 everyday ones are short, and have other forms."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(8, 40))

    def made_up(count, syllables):
        letters = (random.choice(list(some), (count, syllables)) for some in ("bdfglnprstvz", "aeiou"))
        return list(dict.fromkeys(map("".join, np.char.add(*letters))))

    def somewhere():
        return centres[random.integers(8)] + random.normal(size=40)

    rows = {word: somewhere() for word in made_up(700, 5)}
    for word in ["piano", "cat", "man", "king", *made_up(400, 2)[:196]]:
        rows[word] = somewhere()
        rows |= {form: rows[word] + 0.7 * random.normal(size=40) for form in (word.title(), f"{word}s")}
    female = 0.7 * random.normal(size=40)
    rows |= {"woman": rows["man"] + female, "queen": rows["king"] + female}
    rows |= {word: somewhere() for word in ("catchy", "Management", "C", "C++", "new_york", "=1+1", "北京")}
    words = ["Piano", "catchy", "Management", *random.permutation(list(rows)).tolist()]
    words = list(dict.fromkeys(words))
    return wf.Vectors(words, [rows[word] for word in words])
