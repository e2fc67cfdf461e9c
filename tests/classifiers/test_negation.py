import numpy as np
import pytest

import wordfield as wf
from wordfield.classifiers.negation import with_negation
from wordfield.classifiers.sentences import Tokens
from wordfield.classifiers.vocabulary import Vocabulary
from wordfield.text.tokenizers import Tokenizer

GOOD, BAD, PLAIN = [f"good{i}" for i in range(12)], [f"bad{i}" for i in range(12)], ["it", "is", "was", "so", "not"]


@pytest.fixture(scope="module")
def vectors():
    matrix = np.random.default_rng(0).normal(0, 0.1, (29, 16))
    matrix[:12, 0], matrix[12:24, 0] = 1, -1
    return wf.Vectors(GOOD + BAD + PLAIN, matrix)


@pytest.mark.parametrize(
    ("text", "negated"),
    [("it is not very funny", "very funny"), ("Don't go, stay", "go"), ("never a b c d e", "a b c d"),
     ("not bad but slow", "bad"), ("not only good", ""), ("饭菜不新鲜，但是便宜", "新鲜"), ("fine", ""),
     ("i cant go", "go"), ("can't wait for it", "")],
)  # fmt: skip
def test_the_scope_ends_with_the_clause(text, negated):
    tokenizer = Tokenizer(punctuation=True)
    plain = Vocabulary([], np.ones(0), 1, tokenizer, None).describe(Tokens.tokenize(["why not", text], tokenizer))
    tokens = with_negation(plain, -0.5).joined
    assert " ".join(tokens.words[i] for i in tokens.ids if i >= len(plain.tokens.words)) == negated


@pytest.mark.parametrize("kind", ["mean", "lstm"])
def test_a_negation_turns_a_feeling_round_though_no_row_has_one(vectors, kind, tmp_path):
    rows = [(f"it {verb} {word}", str(word in GOOD)) for word in GOOD + BAD for verb in ("is", "was so")]
    wf.train_classifier(rows, vectors=vectors, model=kind, epochs=8 if kind == "lstm" else None).save(tmp_path / "m.wf")
    asked = ["it is good1", "it is not good1", "it was not so bad3", "it is not , it is bad3"]
    assert [one["label"] for one in wf.load(tmp_path / "m.wf").predict(asked)] == ["True", "False", "True", "False"]


def test_a_negation_leaves_a_topic_as_it_is(vectors):
    rows = [(f"it {verb} {word}", str(word in GOOD)) for word in GOOD + BAD for verb in ("is", "was so", "is not")]
    assert wf.train_classifier(rows, vectors=vectors, model="mean").predict("not good2")["label"] == "True"
