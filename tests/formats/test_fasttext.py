import gzip
import shutil
import struct
import subprocess

import numpy as np
import pytest
from gensim.models.fasttext import FastText, ft_hash_bytes, save_facebook_model

import wordfield as wf

UNSEEN = ["oranges", "北海", "cafés", "x"]
TEXT = [["orange", "北海道", "café", "a", "apple"]] * 20


@pytest.fixture(scope="module", params=[(3, 6), (1, 2)])
def trained(request, tmp_path_factory):
    model = FastText(TEXT, vector_size=6, bucket=500, min_n=request.param[0], max_n=request.param[1], workers=1)
    path = tmp_path_factory.mktemp("fasttext") / "model.bin"
    save_facebook_model(model, str(path))
    return model.wv, path


def test_known_and_unknown_words_agree_with_gensim_and_survive_saving(trained, load, tmp_path):
    theirs, path = trained
    wf.load(path).save(tmp_path / "a.wf")
    copies = wf.load(path), load(gzip.compress(path.read_bytes())), wf.load(tmp_path / "a.wf")
    for ours in (*copies, wf.Vectors.from_gensim(theirs)):
        assert (ours.words, ours.counts.tolist()) == (theirs.index_to_key, [20] * 5)
        np.testing.assert_allclose(ours[ours.words + UNSEEN], theirs[ours.words + UNSEEN], atol=1e-6)
        assert ours.most_similar("oranges")[0][0] == theirs.most_similar("oranges")[0][0]
    first = wf.load(path, limit=2)
    np.testing.assert_allclose(first[first.words + UNSEEN], theirs[theirs.index_to_key[:2] + UNSEEN], atol=1e-6)


@pytest.mark.skipif(not shutil.which("fasttext"), reason="needs the fasttext program")
def test_vectors_agree_with_fasttext_itself(tmp_path):
    (tmp_path / "text").write_text("\n".join(map(" ".join, TEXT)), "utf-8")
    command = "fasttext skipgram -input text -output m -dim 5 -bucket 99 -minn 1 -thread 1"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    words = [*TEXT[0], "</s>", *UNSEEN]
    command = ["fasttext", "print-word-vectors", "m.bin"]
    printed = subprocess.check_output(command, cwd=tmp_path, input=" ".join(words), encoding="utf-8")
    expected = np.float32([line.split()[1:] for line in printed.splitlines()])
    np.testing.assert_allclose(wf.load(tmp_path / "m.bin")[words], expected, atol=1e-5)


def test_a_file_cut_anywhere_is_refused(trained, load):
    content = trained[1].read_bytes()
    for size in [*range(8, 330, 7), len(content) // 2, len(content) - 1]:
        with pytest.raises(wf.WordfieldError, match="incomplete"):
            load(content[:size])


def model(words, version=12, labels=(), buckets=7, quantised=False, claimed_buckets=None):
    """A model of dimension 1 and 3-grams, in which row i holds i + 1."""
    rows = len(words) + (claimed_buckets or buckets)
    flag = struct.pack("?", quantised) if version else b""
    return b"".join(
        [
            struct.pack("<ii", 793712314, version) if version else b"",
            struct.pack("<12id", 1, 5, 5, 1, 5, 1, 2, 3 if labels else 2, rows - len(words), 3, 3, 100, 1e-4),
            struct.pack("<iiiq", len(words) + len(labels), len(words), len(labels), 99),
            struct.pack("<q", -1) if version else b"",
            *(word + struct.pack("<xqb", 9, word in labels) for word in [*words, *labels]),
            flag + struct.pack("<qq", rows, 1) + np.arange(1, len(words) + buckets + 1, dtype="<f4").tobytes(),
            flag + struct.pack("<qqf", 1, 1, 0),
        ]
    )


@pytest.mark.parametrize(("version", "has_ngrams"), [(0, True), (11, True), (12, False)])
def test_the_line_end_has_ngrams_only_in_older_versions(load, version, has_ngrams):
    rows = [1] + [2 + ft_hash_bytes(ngram) % 7 for ngram in (b"<</", b"</s", b"/s>", b"s>>") if has_ngrams]
    assert load(model([b"</s>"], version))["</s>"] == pytest.approx(np.mean(rows))


@pytest.mark.parametrize("settings", [{"version": 11}, {"buckets": 0}])
def test_a_classifier_has_words_but_no_labels_or_ngrams(load, settings):
    vectors = load(model([b"good", b"bad"], labels=[b"__label__1"], **settings))
    assert (vectors.words, vectors.matrix.tolist()) == (["good", "bad"], [[1], [2]])
    with pytest.raises(KeyError):
        vectors["goood"]


def test_ngrams_are_hashed_from_the_files_own_bytes(load):
    content = model([b"\xe9"])
    with pytest.raises(wf.WordfieldError, match=r"row 1: not valid utf-8.*--encoding"):
        load(content)
    vectors = load(content, encoding="cp1252")
    assert vectors["é"] == (1 + 2 + ft_hash_bytes(b"<\xe9>") % 7) / 2
    assert vectors["è"] == 2 + ft_hash_bytes(b"<\xe8>") % 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"quantised": True}, "makes no sense"),
        ({"version": 13}, "version 13"),
        ({"claimed_buckets": 2**31 - 9}, "incomplete"),
    ],
)
def test_unusable_models_are_refused_by_name(load, settings, message):
    for pack in (bytes, gzip.compress):
        with pytest.raises(wf.WordfieldError, match=message):
            load(pack(model([b"a"], **settings)))
