import inspect
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import wordfield as wf
from wordfield.cli import flags
from wordfield.formats.options import LoadKeywords, LoadOptions, PretrainedKeywords
from wordfield.sources.options import FileKeywords, SourceKeywords
from wordfield.text.options import CorpusKeywords, TextKeywords, TextOptions

RELEASED = Path(__file__).parents[1] / "released"


def test_no_trainer_is_imported_before_it_is_called():
    code = "import sys, wordfield as wf; wf.train, wf.train_classifier, wf.train_language_model; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "wordfield.api.training" in modules
    assert [name for name in modules if name.endswith((".run", ".model")) and name.startswith("wordfield")] == []


def test_no_public_signature_hides_a_keyword():
    exported = [getattr(wf, name) for name in wf.__all__]
    methods = [
        one for kind in exported if inspect.isclass(kind) for _, one in inspect.getmembers(kind, inspect.isfunction)
    ]
    methods = [one for one in methods if one.__module__ != "dataclasses"]  # Python 3.13 adds `__replace__`.
    for function in filter(inspect.isfunction, exported + methods):
        for parameter in inspect.signature(function).parameters.values():
            assert parameter.kind is not parameter.VAR_KEYWORD, function
    assert {"dim", "delimiter", "limit"} <= inspect.signature(wf.train).parameters.keys()


def test_flags_keywords_and_options_have_the_same_names():
    groups = {FileKeywords: flags.FILES, SourceKeywords: flags.SOURCES, TextKeywords: flags.TEXT}
    for keywords, group in (groups | {LoadKeywords: flags.LOAD, PretrainedKeywords: flags.PRETRAINED}).items():
        assert keywords.__annotations__.keys() == {flag.name for flag in group}
    assert {*CorpusKeywords.__annotations__, "encoding_keyword", "fitted"} == {
        field.name for field in fields(TextOptions)
    }
    assert LoadKeywords.__annotations__.keys() <= {field.name for field in fields(LoadOptions)}


@pytest.mark.parametrize("switch", ["subwords", "phrases", "keep_case", "header", "resume"])
def test_a_switch_takes_only_true_or_false(switch):
    with pytest.raises(wf.WordfieldError, match=f"{switch}= in Python. must be True or False, not 'no'"):
        wf.train(["a b"], **{switch: "no"})


def test_a_misspelt_keyword_gets_the_right_one():
    with pytest.raises(wf.WordfieldError, match="Did you mean 'dim'"):
        wf.train(["a b"], dimm=5)


def test_a_typed_loader_gives_its_kind_or_says_what_the_file_holds():
    classifier, model, vectors = (
        RELEASED / f"{name}.wf" for name in ("classifier-mean", "language-model-0.1", "vectors-0.1")
    )
    assert all(type(wf.load_vectors(path)) is wf.Vectors for path in (classifier, model, vectors))
    assert type(wf.load_classifier(classifier)) is wf.Classifier
    assert type(wf.load_language_model(model)) is wf.LanguageModel
    with pytest.raises(wf.WordfieldError, match="holds word vectors, not a classifier"):
        wf.load_classifier(vectors)
    with pytest.raises(wf.WordfieldError, match="is not a language model"):
        wf.load_language_model(classifier)


def test_a_part_that_a_model_lacks_is_no_attribute():
    classifier = wf.train_classifier([("good", "a"), ("bad", "b")] * 3)
    for model, name in ((classifier, "vectors"), (wf.Vectors(["a"], [[1]]), "output_vectors")):
        assert not hasattr(model, name)
        with pytest.raises(wf.WordfieldError, match=r"no (word vectors|output side)"):
            getattr(model, name)


def test_a_string_among_is_a_file_in_every_method(pair, tmp_path):
    vectors, path = pair[0], tmp_path / "some.txt"
    path.write_text("w7\nw8\n")
    vectors.save_neighbours(tmp_path / "out.csv", among=str(path))
    assert {line.split(",")[2] for line in (tmp_path / "out.csv").read_text().split()[1:]} == {'"w7"', '"w8"'}
    for ranking in (vectors.most_similar("w1", among=str(path)), vectors.analogy("w1", "w2", "w3", among=path)):
        assert dict(ranking).keys() == {"w7", "w8"}


def test_printed_progress_is_prose_with_keywords(capsys):
    wf.train(["这家的饺子很好吃 a b"] * 5, epochs=1, progress=print)
    printed = capsys.readouterr().out
    assert "tokenizer='han'" in printed and "method='skipgram', loss='negative'" in printed and "Epoch 1/1" in printed
    assert "--" not in printed and "Note(" not in printed


def test_a_trainer_checks_its_output_first_and_saves_to_it(topics_file, tmp_path):
    with pytest.raises(wf.WordfieldError, match="also an input"):
        wf.train(tmp_path, output=topics_file)
    vectors = wf.train(topics_file, output=tmp_path / "v.bin", epochs=1)
    assert wf.load(tmp_path / "v.bin").words == vectors.words
