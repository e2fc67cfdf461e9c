import numpy as np
import pytest

from wordfield.training.vocabulary import Vocabulary
from wordfield.training.word2vec.sampling import Windows, alias_table, draw_negatives, draw_windows, packed_table


def draw(ids, line_ends, keep, window):
    windows = Windows(*np.zeros((3, len(ids)), np.int32))
    rows = np.arange(len(keep), dtype=np.int32)
    count = draw_windows(np.int32(ids), np.int64(line_ends), packed_table(rows, np.array(keep)), window, 0, windows)
    return [column[:count] for column in windows]


def test_windows_close_over_dropped_words_and_stay_on_their_line():
    words, first, end = draw([1, 0, 2, 3, 0, 4, 5, 6], [3, 3, 5, 8], [0, 1, 1, 1, 1, 1, 1], window=1)
    assert [words[a:b].tolist() for a, b in zip(first, end, strict=True)] == [[1, 2], [1, 2], [4, 5], [4, 5, 6], [5, 6]]


def test_radii_are_even_and_subsampling_follows_the_formula():
    counts = np.array([90_000, 9_950, 50])
    chances = Vocabulary(list("abc"), counts, np.arange(3), 1).keep_probabilities(1e-3)
    assert chances == pytest.approx([(1 / 900) ** 0.5 + 1 / 900, (1 / 99.5) ** 0.5 + 1 / 99.5, 1])
    words, first, end = draw(np.repeat([0, 1, 2], counts), [counts.sum()], chances, window=4)
    assert np.bincount(words) == pytest.approx(counts * chances, rel=0.08)
    assert np.bincount((end - first)[4:-4] // 2)[1:] / len(words) == pytest.approx([0.25] * 4, abs=0.03)


@pytest.mark.parametrize("power", [0.75, 0, -0.5])
def test_the_alias_table_holds_the_noise_distribution(power):
    weights = (1e6 / np.arange(1, 2001)) ** power
    alias, share = np.divmod(alias_table(weights).astype(np.int64), 2**32)
    chance = share / 2**32
    drawn = chance + np.bincount(alias, 1 - chance, len(weights))
    np.testing.assert_allclose(drawn / len(weights), weights / weights.sum(), rtol=1e-5)


def test_negatives_are_drawn_from_that_table():
    weights, noise = np.array([8.0, 4, 2, 1, 1]), np.zeros(32_000, np.int32)
    draw_negatives(alias_table(weights), 0, noise)
    assert np.bincount(noise) / 32_000 == pytest.approx(weights / 16, abs=0.01)
