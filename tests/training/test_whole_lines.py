import numpy as np
import pytest

import wordfield as wf
from wordfield.base.progress import silent
from wordfield.text.options import TextOptions
from wordfield.training.run import prepare
from wordfield.training.settings import Settings
from wordfield.training.word2vec.cpu import job_bounds
from wordfield.training.word2vec.objective import Objective


def test_every_token_has_its_whole_line_for_context():
    lines = [[f"w{i}" for i in range(length)] for length in (2, 9000, 7)]
    run = prepare(lines, Settings(window="all", sample=0, min_count=1, threads=2), None, TextOptions(), silent)
    objective, text = Objective(run.vocabulary, run.plan), run.vocabulary.text(run.corpus)
    windows = objective.sampler(text).windows(0, 9009, seed=1)
    assert (windows.end - windows.first).tolist() == [len(line) for line in lines for _ in line]
    assert set(job_bounds(objective, text)) <= {0, 2, 9002, 9009}
    assert wf.cooccur([["a", "b", "c", "d"]], window="all").matrix.toarray().tolist() == (1 - np.eye(4)).tolist()


@pytest.mark.parametrize("settings", [{"noise_power": 0}, {"noise_power": -0.5}, {"method": "glove"}], ids=str)
def test_topics_are_found_and_the_settings_repeat_the_run(topics, settings):
    vectors = wf.train(topics.lines, window="all", threads=1, **settings)
    assert topics.purity(vectors) == 1
    assert vectors.settings.items() >= {"window": "all", **settings}.items()
    assert len(vectors.skipgram_pairs(topics.lines[0])) == 90


def test_an_endless_line_is_refused():
    with pytest.raises(wf.WordfieldError, match="the longest has 20,000"):
        wf.train(["a b " * 10_000], window="all")
