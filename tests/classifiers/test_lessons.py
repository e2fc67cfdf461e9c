import numpy as np

import wordfield as wf
from wordfield.classifiers.linear import centres, means
from wordfield.classifiers.scorer import Task
from wordfield.classifiers.sentences import Tokens
from wordfield.classifiers.vocabulary import Vocabulary
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.storage import unit


def test_the_teacher_s_guesses_and_the_labels_names_teach_what_the_rows_cannot():
    """The teacher parts the labels along one axis. Its student does so along two, of which the rows show one."""
    random = np.random.default_rng(0)
    signs, axes = np.tile([1, -1], 100), np.r_[np.zeros(20, int), random.integers(2, size=180)]
    teacher, taught = random.normal(0, 0.1, (2, 200, 8)).astype(np.float32)
    teacher[:, 0], taught[np.arange(200), axes] = signs, signs
    vectors, tokenizer = wf.Vectors([f"w{i}" for i in range(200)], taught), Tokenizer()
    tokens = Tokens.tokenize(vectors.words[:20], tokenizer)
    sentences = Vocabulary(vectors.words, np.ones(200), 1, tokenizer, vectors).describe(tokens)
    task, unseen = Task(sentences, np.column_stack([signs > 0, signs < 0])[:20], []), 150 + np.flatnonzero(axes[150:])

    def margin(names, lessons):
        scores = centres.train(task, means.PLAIN, 1, 0, names, lessons).scorer.of_units(unit(taught[unseen]))
        return (scores[:, 0] * signs[unseen]).mean()

    assert abs(margin(None, None)) < 0.2
    assert margin(None, centres.Lessons(*map(unit, (teacher[:20], teacher[20:150], taught[20:150])))) > 0.8
    assert margin(np.outer([1, -1], np.eye(8)[1]).astype(np.float32), None) > 0.5


def test_no_centre_is_one_row():
    units = unit(np.random.default_rng(0).normal(size=(12, 50)).astype(np.float32))
    units[9:] = units[9]
    found = centres._centres(units, np.repeat([0, 1, 2], [8, 1, 3]), np.random.default_rng(0))
    assert len(found) and (found @ units.T).max() < 0.8
