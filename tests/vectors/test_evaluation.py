import numpy as np
import pytest

import wordfield as wf
from wordfield.sources.options import ReadOptions
from wordfield.sources.questions import read_items

pytestmark = pytest.mark.filterwarnings("ignore:.*title row")

SETTINGS = pytest.mark.parametrize(("restrict", "case_sensitive"), [(300_000, False), (300_000, True), (2000, False)])


@SETTINGS
def test_analogies_agree_with_gensim(pair, tmp_path, restrict, case_sensitive):
    ours, theirs = pair
    random, lines = np.random.default_rng(0), []
    for section in ("first", "gram-second"):
        lines.append(f": {section}")
        for a, b, c in random.choice(ours.words, (300, 3)):
            answer = theirs.most_similar([b, c], [a])[random.integers(2)][0]
            lines.append(f"{a} {b} {c} {answer if random.random() < 0.9 else 'unknown'}")
    (path := tmp_path / "questions").write_text("\n".join(lines))
    score, sections = theirs.evaluate_word_analogies(path, restrict, case_insensitive=not case_sensitive)
    result = ours.evaluate(path, restrict_vocab=restrict, case_sensitive=case_sensitive)
    assert 0.1 < result["score"] == pytest.approx(score)
    for mine, section in zip([*result["sections"], result], sections, strict=True):
        covered = len(section["correct"] + section["incorrect"])
        assert (mine["covered"], mine["score"]) == (covered, pytest.approx(len(section["correct"]) / covered))
    assert result["coverage"] == result["covered"] / 600 < 1


@SETTINGS
def test_pairs_agree_with_gensim(pair, tmp_path, restrict, case_sensitive):
    ours, theirs = pair
    random = np.random.default_rng(0)
    pairs = random.choice(ours.words, (300, 2))
    lines = [f"{a}\t{b}\t{round(5 * theirs.similarity(a, b) + random.random())}" for a, b in pairs]
    (path := tmp_path / "pairs").write_text("\n".join(["# a comment", "no\tsuch\t1", *lines]))
    pearson, spearman, missing = theirs.evaluate_word_pairs(
        path, restrict_vocab=restrict, case_insensitive=not case_sensitive
    )
    result = ours.evaluate(path, restrict_vocab=restrict, case_sensitive=case_sensitive)
    expected = spearman.statistic, pearson.statistic, 1 - missing / 100
    assert (result["score"], result["pearson"], result["coverage"]) == pytest.approx(expected, abs=1e-5)


@pytest.fixture
def evaluate(tmp_path):
    vectors = wf.Vectors("abcd", [[1, 0], [1, 0.2], [0, 1], [-0.1, 1]])

    def run(text):
        (tmp_path / "test").write_text(text, newline="")
        return vectors.evaluate(tmp_path / "test")

    return run


@pytest.mark.parametrize(
    "text",
    [
        "a b 9.5\na c 2\na d 1\n",
        "\ufeffA\tB\t9.5\r\n\r\nA\tC\t2\r\nA\tD\t1",
        "Word 1,Word 2,Human (mean)\na,b,9.5\na,c,2\n,,\na,d,1\n",
        'My ratings\n\nfirst;second;score\n"a";"b";9,5\na;c;2\na;d;1\n',
        "word1\tword2\tPOS\tscore\tsd\na\tb\tN\t9.5\t0\na\tc\tN\t2\t1\na\td\tV\t1\t2\n",
    ],
)
def test_pair_files_as_people_save_them(evaluate, text):
    result = evaluate(text)
    assert (result["score"], result["covered"], result["total"]) == (pytest.approx(1), 3, 3)


@pytest.mark.parametrize(
    "text", ["a b c d\n", ": s\r\nA  B  C  D \r\n", "Four word title here\n:s\na\tb\tc\td", ": s,,,\na,b,c,d"]
)
def test_analogy_files_as_people_save_them(evaluate, text):
    result = evaluate(text)
    assert (result["score"], result["total"]) == (1, 1)


def test_a_first_pair_without_a_score_is_not_taken_for_a_second_header(evaluate):
    with pytest.raises(wf.WordfieldError, match="line 3: expected two words and a score"):
        evaluate("My pairs, scored, by me\nfirst,second,score\na,b,n/a\na,c,1\nb,c,2\nc,d,3\n")


def test_no_coverage_gives_no_score(evaluate):
    for text in (": s\nw x y z\n", "x y 1\n"):
        result = evaluate(text)
        assert (result["score"], result["coverage"]) == (None, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (": s\na b c d\na b c\n", "line 3: expected four"),
        ("a b 1\na c 2\na d x\n", "line 3: expected two"),
        ("", "no analogies"),
    ],
)
def test_a_bad_line_is_named(evaluate, text, message):
    with pytest.raises(wf.WordfieldError, match=message):
        evaluate(text)


@pytest.mark.parametrize(
    "content", ["score,a,b\n1.5,cat,dog\n7,7,six\n3,up,down\n", ",a,b,score\n0,cat,dog,1.5\n1,7,six,7\n2,up,down,3\n"]
)
def test_pairs_may_follow_their_score_or_a_row_number(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    _, items = read_items(tmp_path / "a.csv", ReadOptions())
    assert [(*item.words, item.score) for item in items] == [("cat", "dog", 1.5), ("7", "six", 7), ("up", "down", 3)]


@pytest.mark.parametrize(
    "content",
    [
        "word1,word2,n_raters,score\n101,102,10,7.5\n103,104,30,3.5\n",
        "pair,Similarity,word 1,word 2\n7,7.5,101,102\n9,3.5,103,104\n",
        "1,101,102,7.5\n2,103,104,3.5\n",
    ],
)
def test_the_columns_of_pairs(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    _, items = read_items(tmp_path / "a.csv", ReadOptions())
    assert [(*item.words, item.score) for item in items] == [("101", "102", 7.5), ("103", "104", 3.5)]


def test_two_columns_that_may_be_the_score(evaluate):
    with pytest.raises(wf.WordfieldError, match="header 'score'"):
        evaluate("first,second,votes,verdict\na,b,10,9\na,c,30,1\n")


@pytest.mark.parametrize(
    "layout",
    [
        ("text1,text2,score", "{0},{1},{2}"),
        ("", "{2}\t{0}\t{1}"),
        ("index\tgenre\tyear\tsentence1\tsentence2\tscore", "{3}\tnews\t2012\t{0}\t{1}\t{2}"),
        ("pair_ID;source;left;right;relatedness_score", "{3};web;{0};{1};{2}"),
    ],
)
def test_sentence_pairs_are_scored_on_their_embeddings(tmp_path, layout):
    from scipy.stats import spearmanr

    random = np.random.default_rng(0)
    vectors = wf.Vectors([f"w{i}" for i in range(30)], random.normal(size=(30, 5)))
    pairs = [[" ".join(random.choice(vectors.words, 4)) for _ in "ab"] for _ in range(40)]
    pairs[3][0] = f"#{pairs[3][0]}"
    a, b = (vectors.embed(list(side)) for side in zip(*pairs, strict=True))
    cosines = np.vecdot(a, b) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    ratings = (cosines + random.random(40) + 1).round(3)
    rows = [*zip(pairs, ratings, strict=True), (["nothing known", "w1 w2"], 1.0)]
    lines = [layout[1].format(*pair, rating, i) for i, (pair, rating) in enumerate(rows)]
    (path := tmp_path / "pairs.csv").write_text("\n".join([layout[0], *lines]).lstrip())
    result = vectors.evaluate(path)
    assert (result["kind"], result["covered"], result["total"]) == ("sentences", 40, 41)
    assert result["score"] == pytest.approx(spearmanr(cosines, ratings).statistic)


def test_sentences_beside_several_unnamed_numbers(evaluate):
    with pytest.raises(wf.WordfieldError, match="header 'score'"):
        evaluate("news\t0001\t4.5\ta b\ta c\nnews\t0007\t1.5\tb c\tc a\n")


def test_whole_numbers_before_fractions_need_a_header(evaluate):
    with pytest.raises(wf.WordfieldError, match="header 'score'"):
        evaluate("a,b,10,7.5\na,c,30,3.5\n")
