"""The commands that ask one kind of question of vectors."""

from typing import Annotated, Any

from typer import Argument, Option

from wordfield.base.decoding import Decoding
from wordfield.cli import options
from wordfield.cli.console import print_json, print_ranking, print_rows
from wordfield.cli.opening import Opening, opens_vectors
from wordfield.cli.words import read_among, respell
from wordfield.text.folders import list_files
from wordfield.vectors.rules import EVALUATED_WORDS

A = Annotated[str, Argument(metavar="A", show_default=False)]
B = Annotated[str, Argument(metavar="B", show_default=False)]
C = Annotated[str, Argument(metavar="C", show_default=False)]


@opens_vectors()
def similarity(
    path: options.VectorsPath,
    a: A,
    b: B,
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Print the cosine of two words."""
    vectors = opening.vectors(path)
    cosine = vectors.similarity(*respell(vectors, [a, b]))
    print_json({"similarity": cosine}) if as_json else print(f"{cosine:.4f}")


@opens_vectors()
def analogy(
    path: options.VectorsPath,
    a: A,
    b: B,
    c: C,
    rule: options.AnalogyRule = "add",
    among: options.Among = None,
    top: options.Top = 10,
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Answer "A is to B as C is to ?"."""
    vectors = opening.vectors(path)
    pool = read_among(vectors, among, opening.decoding)
    a, b, c = respell(vectors, [a, b, c])
    print_ranking(vectors.analogy(a, b, c, top, rule=rule, among=pool), as_json)


@opens_vectors()
def doesnt_match(
    path: options.VectorsPath,
    words: Annotated[list[str], Argument(metavar="WORD", help="The words to choose from.")],
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Find the odd word out."""
    vectors = opening.vectors(path)
    odd = vectors.doesnt_match(respell(vectors, words))
    print_json({"word": odd}) if as_json else print_rows([[odd]])


@opens_vectors(beside_text=True)
def evaluate(
    path: options.VectorsPath,
    files: Annotated[list[str], Argument(metavar="FILE", help="Analogy questions, or word pairs with scores.")],
    restrict_vocab: Annotated[int, Option(metavar="N", help="Use only the first N words.")] = EVALUATED_WORDS,
    case_sensitive: Annotated[bool, Option("--case-sensitive", help="Tell upper case from lower.")] = False,
    rule: options.AnalogyRule = "add",
    encoding: options.Encoding = Decoding.encoding,
    encoding_errors: options.EncodingErrors = Decoding.errors,
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Score vectors on analogies and word pairs.

    The score is accuracy for analogies, and Spearman's correlation for pairs. Items with an unknown word
    are skipped, so scores compare only at equal coverage.
    """
    tests = [file for given in files for file in list_files([given])]
    vectors = opening.vectors(path)
    settings: dict[str, Any] = {"restrict_vocab": restrict_vocab, "case_sensitive": case_sensitive, "rule": rule}
    results = [vectors.evaluate(file, encoding=encoding, encoding_errors=encoding_errors, **settings) for file in tests]
    if as_json:
        print_json(results)
        return
    rows = [["file", "measure", "score", "coverage", "items"]]
    for result in results:
        rows.append([result["file"], "Spearman" if result["kind"] == "pairs" else "accuracy", *_figures(result)])
        rows += [[f"  {section['name']}", "", *_figures(section)] for section in result["sections"]]
    print_rows(rows)


def _figures(result: dict[str, Any]) -> list[str]:
    score = "none" if result["score"] is None else f"{result['score']:.4f}"
    return [score, f"{result['coverage']:.1%}", f"{result['covered']:,} of {result['total']:,}"]
