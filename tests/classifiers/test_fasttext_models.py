"""Against fastText's own program, on models that it trains here."""

import json
import os
import pickle
import shutil
import subprocess

import numpy as np
import pytest

import wordfield as wf

pytestmark = pytest.mark.skipif(not (shutil.which("fasttext") or "CI" in os.environ), reason="needs fasttext on PATH")

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcdeé中😀"), RANDOM.integers(1, 8))) for _ in range(900)]
ODD = ["", "unseen wörds\tand  gaps\x0bhere", "😀" * 300, "__label__3 a b", "<a> \x01", " ".join(WORDS)]


def fasttext(*arguments, lines=()):
    command, text = ["fasttext", *map(str, arguments)], "".join(f"{line}\n" for line in lines)
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout


def sentence(label):
    return " ".join([*RANDOM.choice(WORDS[3 * label : 3 * label + 3], 3), *RANDOM.choice(WORDS, 3)])


def train(folder, settings, quantising=None, labels=7):
    rows = [int(labels * share**2) if i >= labels else i for i, share in enumerate(RANDOM.random(1500))]
    (text := folder / "a.txt").write_text("".join(f"__label__{i} {sentence(i)}\n" for i in rows), "utf-8")
    files = "-input", text, "-output", folder / "m", "-thread", 1
    fasttext("supervised", *files, "-dim", 11, "-lr", 0.5, "-bucket", 3000, *settings.split())
    if quantising is not None:
        fasttext("quantize", *files, *quantising.split())
    return folder / ("m.bin" if quantising is None else "m.ftz")


@pytest.mark.parametrize(
    ("settings", "quantising", "labels"),
    [
        ("", None, 7),
        ("-loss hs -minn 1 -maxn 3", None, 40),
        ("-loss ns -wordNgrams 2", None, 7),
        ("-loss ova -wordNgrams 3 -minn 2 -maxn 4 -epoch 25", None, 7),
        ("-wordNgrams 2", "-dsub 3", 7),
        ("-loss hs -wordNgrams 2 -minn 2 -maxn 4", "-qnorm -cutoff 1000", 7),
        ("-loss ova -epoch 25", "-qnorm -qout -cutoff 500", 260),
    ],
)
def test_labels_and_probabilities_are_fasttexts(tmp_path, settings, quantising, labels):
    path, texts = train(tmp_path, settings, quantising, labels), [*ODD, *map(sentence, range(7)), *WORDS[:40]]
    model = pickle.loads(pickle.dumps(wf.load_classifier(path)))
    expected = np.zeros((len(texts), labels))
    for row, line in zip(expected, fasttext("predict-prob", path, "-", -1, lines=texts).splitlines(), strict=True):
        names, values = line.split()[::2], line.split()[1::2]
        row[[model.labels.index(name.removeprefix("__label__")) for name in names]] = values
    # Rounding may move a score across a step of fastText's table of sigmoids.
    assert (abs(model.probabilities(texts) - expected) > 2e-4).mean() < 0.002 * ("ova" in settings) + 1e-9
    best = fasttext("predict", path, "-", lines=texts).replace("__label__", "").split()
    assert [one["label"] for one in model.predict(texts * 100)] == best * 100
    assert model.predict("")["guess"] and model.predict("a\nb") == model.predict("a b") | {"text": "a\nb"}


def test_the_commands(wordfield, tmp_path):
    path = train(tmp_path, "-wordNgrams 2", "")
    report = json.loads(wordfield("classifier", "evaluate", path, "a.txt", "--json").stdout)
    assert report["accuracy"] == pytest.approx(float(fasttext("test", path, tmp_path / "a.txt").split()[3]), abs=0.001)
    assert wordfield("classifier", "predict", path, sentence(0), "--explain").stdout.split("\t")[1] == "0"
    assert "softmax" in wordfield("info", path).stdout
    assert isinstance(wf.load(tmp_path / "m.bin"), wf.Vectors)


def test_a_file_that_stops_early_is_refused(tmp_path):
    data = (path := train(tmp_path, "-wordNgrams 2", "-qnorm -cutoff 1000")).read_bytes()
    for size in np.linspace(70, len(data) - 1, 25, dtype=int):
        path.write_bytes(data[:size])
        with pytest.raises(wf.WordfieldError, match=r"incomplete|damaged"):
            wf.load_classifier(path)


@pytest.mark.filterwarnings("ignore:fastText's n-grams share buckets")
@pytest.mark.parametrize("subwords", [False, True])
def test_fasttext_opens_our_vectors(tmp_path, subwords):
    vectors = wf.train([sentence(i % 7).split() for i in range(500)], subwords=subwords, dim=12, epochs=3)
    vectors.save(path := tmp_path / "a.bin", to="fasttext")

    def theirs(words):
        return np.array(
            [line.split()[1:] for line in fasttext("print-word-vectors", path, lines=words).splitlines()], float
        )

    np.testing.assert_allclose(theirs(vectors.words), vectors.matrix, atol=1e-3)
    np.testing.assert_allclose(wf.load(path).matrix, vectors.matrix, atol=1e-4)
    if subwords:
        unseen = [word + "a" for word in vectors.words if len(word) > 4 and word + "a" not in vectors]
        a, b = theirs(unseen), vectors[unseen]
        assert np.median(np.vecdot(a, b) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)) > 0.95
