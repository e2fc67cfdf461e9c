import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import top_k_accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import wordfield as wf
from wordfield.sklearn import TextClassifier, TextEmbedder

# The rest feed an estimator numbers.
CHECKS = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_mixin_order",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
]


@pytest.fixture(scope="module")
def data(make_topics):
    lines = make_topics(topics=12, lines=600).lines
    return lines, np.array([int(line[1:].split("w")[0]) for line in lines])


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("kind", [TextClassifier, TextEmbedder])
def test_estimator_checks(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind())


@pytest.mark.parametrize(
    "names", [np.arange(12) - 2, np.array([*"Aa", "NA", "b|c", "", " b", *"1bcdef"]), np.arange(12.0)]
)
def test_labels_keep_their_type_and_order(data, names):
    texts, labels = data[0], names[data[1]]
    model = TextClassifier().fit(pd.Series(texts, index=range(5, 605)), labels)
    assert np.array_equal(model.classes_, np.unique(names))
    assert (
        np.array_equal(model.predict(pd.DataFrame({"text": texts})), labels)
        and model.predict(texts).dtype == names.dtype
    )
    assert top_k_accuracy_score(labels, model.predict_proba(texts), k=1) == 1


def test_a_matrix_of_labels(data):
    marks = np.column_stack([data[1] < 6, data[1] % 2 == 0, data[1] > 20]).astype(int)
    assert np.array_equal(TextClassifier().fit(data[0], marks).predict(data[0]), marks)


def test_grid_search_in_workers_and_joblib(data, tmp_path):
    grid = {"regularization": [0.3, 3], "class_weight": [{3: 2.0}]}
    search = GridSearchCV(TextClassifier(), grid, cv=2, n_jobs=2, scoring="neg_log_loss", error_score="raise").fit(
        *data
    )
    joblib.dump(search.best_estimator_, tmp_path / "a.joblib")
    assert joblib.load(tmp_path / "a.joblib").score(*data) == 1


def test_the_embedder_in_a_pipeline(data):
    vectors = wf.train(data[0], dim=20, epochs=30)
    for embedder in (TextEmbedder(vectors), TextEmbedder(dim=20, random_state=0, options={"epochs": 30})):
        assert cross_val_score(make_pipeline(embedder, LogisticRegression(C=100)), *data, cv=2).min() > 0.95
    frame = clone(embedder).set_output(transform="pandas").fit_transform(data[0])
    assert frame.shape == (600, 20) and frame.columns[1] == "textembedder1"


def test_mistakes(data):
    with pytest.raises(NotFittedError):
        TextClassifier().predict(["a"])
    with pytest.raises(ValueError, match="one column"):
        TextClassifier().fit(np.array([["a", "b"], ["c", "d"]]), [0, 1])
    with pytest.raises(ValueError, match="continuous"):
        TextClassifier().fit(["a", "b"], [0.5, 1.25])
    model = TextClassifier(class_weight={"spam": 2})
    with pytest.raises(ValueError, match="names 'spam'"):
        model.fit(*data)
    with pytest.raises(NotFittedError):
        model.predict(["a"])
    with pytest.raises(ValueError, match="one class 'x'"):
        TextClassifier().fit(["a", "b"], ["x", "x"])
    with pytest.raises(ValueError, match="list of texts"):
        TextEmbedder().fit({"text": data[0]})


def test_the_inner_classifier_has_the_real_labels(data, tmp_path):
    texts, labels = data[0], [f"topic {11 - label}" for label in data[1]]
    options = {"valid": list(zip(texts, labels, strict=True)), "output": tmp_path / "m.wf"}
    model = TextClassifier(random_state=np.random.RandomState(0), options=options).fit(texts, labels)
    assert model.classifier_.held_out["accuracy"] == model.score(texts, labels) == 1
    assert wf.load(tmp_path / "m.wf").predict(texts[0])["label"] == labels[0]


def test_a_matrix_may_have_minus_one_for_no_and_one_label_a_row(data):
    marks = np.column_stack([data[1] < 6, data[1] % 2 == 0]).astype(int)
    assert np.array_equal(TextClassifier().fit(data[0], 2 * marks - 1).predict(data[0]), marks)
    assert TextClassifier().fit(data[0], np.eye(12, dtype=int)[data[1]]).predict(["unheard of"]).sum() == 1


def test_the_embedder_reads_a_generator_once(data):
    assert TextEmbedder(dim=5).fit_transform(iter(data[0])).shape == (600, 5)
