import json
import os
import re

import numpy as np
import pytest

import wordfield as wf

GLOVE = "Italy 1 0 0\nItalian 1 0 1\nSpain 0 1 0\nSpanish 0 1 1\nSPAIN 0 0.2 -1\ncafé -1 -1 -1\n"


@pytest.fixture(autouse=True)
def glove(tmp_path):
    (tmp_path / "g.txt").write_text(GLOVE, "utf-8")


def words(done):
    return [found["word"] for found in json.loads(done.stdout)]


@pytest.mark.parametrize("rule", ["add", "mul", "offset"])
def test_an_analogy_typed_in_lower_case_says_which_spellings_it_took(wordfield, rule):
    done = wordfield("analogy", "g.txt", "italy", "italian", "spain", "--rule", rule, "-n", 1, "--json")
    assert words(done) == ["Spanish"]
    assert "'Spain' for 'spain'" in done.stderr


def test_similar_takes_weights_a_raw_vector_and_a_list_to_choose_from(wordfield, tmp_path):
    assert words(wordfield("similar", "g.txt", "Italy:3", "Spain", "--json"))[0] == "Italian"
    assert words(wordfield("similar", "g.txt", "Italy", "Spain:3", "--json"))[0] == "Spanish"
    assert words(wordfield("similar", "g.txt", "Spain", "--minus", "spanish", "--json"))[0] == "SPAIN"
    assert words(wordfield("similar", "g.txt", "--vector", "[-2, -2, -2]", "--json"))[0] == "café"
    (tmp_path / "among").write_text("\ufeffCAFÉ \r\n\r\nspanish\r\n", "utf-8")
    assert words(wordfield("similar", "g.txt", "Italy", "--among", "among", "--json")) == ["Spanish", "café"]


def test_each_line_of_standard_input_gets_one_line(wordfield):
    lines = "Italy\n\nItalyy\nspain"
    done = wordfield("similar", "g.txt", "-n", 1, stdin=lines)
    assert done.stdout == "Italy\tItalian\t0.7071\n\nItalyy\nspain\tSpanish\t0.7071\n"
    assert re.search(r"Did you mean 'Italy'.*1 line had an unknown word", done.stderr, re.DOTALL)
    answers = wordfield("similar", "g.txt", "-n", 2, "--json", stdin=lines).stdout.splitlines()
    assert [len(json.loads(answer)) for answer in answers] == [2, 0, 0, 2]


def test_similarity_and_the_odd_one_out(wordfield):
    done = wordfield("similarity", "g.txt", "Italy", "Italian", "--json")
    assert json.loads(done.stdout) == {"similarity": pytest.approx(0.5**0.5)}
    assert wordfield("doesnt-match", "g.txt", "italy", "café", "italian").stdout == "café\n"


def test_evaluate_reports_sections_and_coverage(wordfield, tmp_path):
    (tmp_path / "q.txt").write_text(": lands\nitaly italian spain spanish\nitaly italian peru peruvian\n")
    (result,) = json.loads(wordfield("evaluate", "g.txt", "q.txt", "--json").stdout)
    assert (result["file"], result["score"], result["coverage"]) == ("q.txt", 1, 0.5)
    assert "  lands\t\t1.0000\t50.0%\t1 of 2" in wordfield("evaluate", "g.txt", "q.txt").stdout


def test_embed_writes_a_row_a_line_and_has_two_encodings(wordfield, tmp_path):
    (tmp_path / "g.txt").write_text(GLOVE, "cp1252")
    assert "--vectors-encoding " in wordfield("embed", "g.txt", "-", "-o", "out", ok=False).stderr
    done = wordfield("embed", "g.txt", "-", "-o", "out", "--vectors-encoding", "cp1252", stdin="Café!\n\nitaly spain\n")
    assert np.load(tmp_path / "out").tolist() == [[-1, -1, -1], [0, 0, 0], [0.5, 0.5, 0]]
    assert "1 of 3 rows had no known word" in done.stderr


def test_convert_follows_the_suffix_and_spares_its_input(wordfield, tmp_path):
    wordfield("convert", "g.txt", "a.parquet", "--limit", 2)
    assert (tmp_path / "a.parquet").read_bytes().startswith(b"PAR1")
    wordfield("convert", "a.parquet", "a.wf", "--to", "glove")
    assert (tmp_path / "a.wf").read_text() == "Italy 1.0 0.0 0.0\nItalian 1.0 0.0 1.0\n"
    assert "also an input" in wordfield("convert", "g.txt", "g.txt", "--limit", 1, ok=False).stderr
    assert (tmp_path / "g.txt").read_text("utf-8") == GLOVE


def test_a_query_on_a_native_file_loads_no_compiler(wordfield, tmp_path):
    wf.load(tmp_path / "g.txt").save(tmp_path / "g.wf")
    imported = wordfield("similar", "g.wf", "Italy", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "numpy" in imported
    assert not re.search(r"\| +(numba|polars|scipy|rich)$", imported, re.MULTILINE)


def test_similar_shows_counts_and_leaves_out_rare_words(wordfield, tmp_path):
    wf.Vectors(["a", "b", "c"], [[1, 0], [0, 1], [1, 1]], [2000, 1500, 1]).save(tmp_path / "m.wf")
    assert wordfield("similar", "m.wf", "a").stdout == "c\t0.7071\t1 use\nb\t0.0000\t1,500 uses\n"
    assert wordfield("similar", "m.wf", "--min-count", 2, stdin="a\n").stdout == "a\tb\t0.0000\n"
    done = wordfield("similar", "m.wf", "c", "x", "y", "--min-count", 1501, "--json")
    assert words(done) == ["a"] and "'x', 'y'" in done.stderr
    assert "no counts" in wordfield("similar", "g.txt", "Italy", "--min-count", 2, ok=False).stderr
