import numpy as np
import pytest

import wordfield as wf
from wordfield.base.errors import SettingError
from wordfield.training import characters
from wordfield.training.characters import share_characters

TEXT = ["我们坐火车去北京，他们开汽车去南京", "火车和汽车都很快"] * 5


def test_the_vectors_move_as_the_formula_says(monkeypatch):
    monkeypatch.setattr(characters, "_BATCH_ROWS", 4)
    words, counts = ["火车", "汽车", "tea", "车", "火山", "妈妈", "t恤", "车站"], np.array([900, 300, 9, 8, 7, 6, 5, 1])
    before = np.random.default_rng(0).normal(size=(8, 5)).astype(np.float32)
    share_characters(after := before.copy(), words, counts, 1.5)

    lengths = np.linalg.norm(before, axis=1)
    directions = before / lengths[:, None]
    for i, word in enumerate(words):
        holders = [[j for j, other in enumerate(words) if one in other] for one in set(word) if not one.isascii()]
        means = [
            (directions - directions.mean(axis=0))[[j for j in some if j != i]].sum(axis=0) / (len(some) + 2)
            for some in holders
        ]
        moved = directions[i] + 1.5 * 300 / (300 + counts[i]) * (np.mean(means, axis=0) if means else 0)
        np.testing.assert_allclose(after[i], lengths[i] * moved / np.linalg.norm(moved), atol=1e-5)
    np.testing.assert_array_equal(after[2], before[2])


def test_chinese_words_share_their_characters_unless_told_not_to():
    shared, plain = (wf.train(TEXT, dim=8, epochs=1, threads=1, character_weight=weight) for weight in (None, 0))
    assert shared.similarity("北京", "南京") > plain.similarity("北京", "南京") + 0.1
    np.testing.assert_array_equal(wf.train(TEXT, **shared.settings).matrix, shared.matrix)


def test_english_ids_and_pretrained_vectors_are_left_alone():
    start = wf.train(TEXT, dim=2, epochs=1)
    assert start.settings["character_weight"] == 1.5
    for text, keywords in ((["a b"], {}), ([["北京", "南京"]], {}), (TEXT, {"init": start})):
        assert "character_weight" not in wf.train(text, epochs=1, **keywords).settings
    with pytest.raises(SettingError, match="--init"):
        wf.train(TEXT, init=start, character_weight=1)
