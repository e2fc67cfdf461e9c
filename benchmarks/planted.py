"""Made-up inputs for the benchmark of documents: near copies among real texts, and very large collections."""

import random
import re

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from wordfield.base.han import has_han


def distinct(texts):
    """Leave out texts that are like another already, so that the planted copies are the only ones."""
    rows = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3) if has_han(texts[0]) else (4, 4)).fit_transform(texts)
    alike = np.concatenate([(rows[i : i + 1000] @ rows.T > 0.6).sum(axis=1).A1 for i in range(0, len(texts), 1000)])
    return [text for text, count in zip(texts, alike, strict=True) if count == 1]


def near_copy(text, words, draw):
    """Change a text in one of the ways that copies differ. At most one word in twelve changes, or else one."""
    gap = "" if has_han(text) else " "
    tokens = re.findall("[ -~]+|.", text) if has_han(text) else text.split()
    plain = [i for i, token in enumerate(tokens) if token.isalpha()] or [0]
    kind = draw.choice(["format", "typo", "drop", "insert", "swap", "signature"])
    if kind == "format":
        return draw.choice([text.upper(), text.lower() + "!", f"  {text}".replace(",", " ").replace(" ", "  ")])
    if kind == "signature" and len(tokens) >= 24:
        return text + (" 来自手机" if has_han(text) else " Sent from my phone")
    for i in draw.sample(plain, min(max(len(tokens) // 12, 1), len(plain))):
        if kind == "drop":
            tokens[i] = ""
        elif kind == "insert":
            tokens[i] += gap + draw.choice(words)
        elif kind == "swap" and len(tokens) >= 24:
            tokens[i - 1 : i + 1] = tokens[i - 1 : i + 1][::-1]
        elif len(word := tokens[i]) > 3:
            at = draw.randrange(1, len(word) - 1)
            tokens[i] = word[:at] + draw.choice(["", word[at] * 2, draw.choice("aeiost")]) + word[at + 1 :]
    return gap.join(filter(None, tokens))


def with_copies(texts, seed=0):
    """Return texts, and each one's original. A tenth get a copy, and another tenth a decoy with another number."""
    draw, texts = random.Random(seed), distinct(texts)
    words = list(filter(str.isalpha, "".join(texts) if has_han(texts[0]) else " ".join(texts).split()))
    rows = list(enumerate(texts))
    rows += [(i, near_copy(texts[i], words, draw)) for i in draw.sample(range(len(texts)), len(texts) // 10)]
    numbered = [text for text in texts if re.search(r"\d", text)]
    for text in draw.sample(numbered, min(len(numbered), len(texts) // 10)):
        rows.append((len(rows), re.sub(r"\d", lambda digit: str((int(digit[0]) + 3) % 10), text, count=1)))
    draw.shuffle(rows)
    return [text for _, text in rows], [origin for origin, _ in rows]


def short_documents(texts, count, seed=0):
    """Join a run of six words from each of four texts. One document in fifty is a near copy of the one before."""
    draw, split = random.Random(seed), [words for words in map(str.split, texts) if len(words) > 6]
    text = ""
    for number in range(count):
        if number % 50 == 49:
            yield near_copy(text, ["also"], draw)
        else:
            runs = [(words, draw.randrange(len(words) - 5)) for words in draw.choices(split, k=4)]
            yield (text := " ".join(" ".join(words[start : start + 6]) for words, start in runs))


def items(count, dim=64, seed=0):
    """Return vectors in departments, categories and shelves, with as much noise again as a shelf has spread."""
    generator = np.random.default_rng(seed)
    vectors = np.zeros((1, dim), np.float32)
    for size in (30, 1000, 30_000, count):
        vectors = vectors[generator.integers(len(vectors), size=size)] + generator.standard_normal((size, dim), "f4")
    return vectors + generator.standard_normal((count, dim), "f4")
