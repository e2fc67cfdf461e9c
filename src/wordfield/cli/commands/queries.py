"""The commands that ask one kind of question of vectors."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.api.outputs import list_files
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_ranking, print_rows
from wordfield.cli.scores import Confidence
from wordfield.cli.words import match_case, read_among
from wordfield.vectors.settings import CONFIDENCE, EVALUATED_WORDS

A = Annotated[str, Argument(metavar="A", show_default=False)]
B = Annotated[str, Argument(metavar="B", show_default=False)]
C = Annotated[str, Argument(metavar="C", show_default=False)]


@flags.takes(flags.LOAD)
def similarity(
    path: options.VectorsPath,
    a: A,
    b: B,
    confidence: Confidence = CONFIDENCE,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Print the cosine of two words or sentences, and its interval if the model has repeats."""
    vectors = wf.load_vectors(path, **keywords)
    a, b = match_case(vectors, [a, b])
    if vectors.repeats:
        found = vectors.similarity_interval(a, b, confidence)
        interval = f"{100 * confidence:g}% interval {found['low']:.4f} to {found['high']:.4f}"
        print_json(found) if as_json else print_rows([[f"{found['similarity']:.4f}", interval]])
    else:
        cosine = vectors.similarity(a, b)
        print_json({"similarity": cosine}) if as_json else print(f"{cosine:.4f}")


@flags.takes(flags.LOAD)
def analogy(
    path: options.VectorsPath,
    a: A,
    b: B,
    c: C,
    rule: options.AnalogyRule = "add",
    among: options.Among = None,
    top: options.Top = 10,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Answer "A is to B as C is to ?"."""
    vectors = wf.load_vectors(path, **keywords)
    pool = read_among(vectors, among, keywords)
    a, b, c = match_case(vectors, [a, b, c])
    print_ranking(vectors.analogy(a, b, c, top, rule=rule, among=pool), as_json)


@flags.takes(flags.LOAD)
def doesnt_match(
    path: options.VectorsPath,
    words: Annotated[list[str], Argument(metavar="WORD", help="The words to choose from.")],
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Find the odd word out."""
    vectors = wf.load_vectors(path, **keywords)
    odd = vectors.doesnt_match(match_case(vectors, words))
    print_json({"word": odd}) if as_json else print_rows([[odd]])


@flags.takes(flags.FILES, flags.PRETRAINED)
def evaluate(
    path: options.VectorsPath,
    files: Annotated[list[str], Argument(metavar="FILE", help="Analogies, or rated word or sentence pairs.")],
    restrict_vocab: Annotated[int, Option(metavar="N", help="Use only the first N words.")] = EVALUATED_WORDS,
    case_sensitive: Annotated[bool, Option("--case-sensitive", help="Tell upper case from lower.")] = False,
    rule: options.AnalogyRule = "add",
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Score vectors on analogies, and on pairs of words or sentences.

    The score is accuracy for analogies, and Spearman's correlation for pairs. Items with an unknown word
    are skipped, so scores compare only at equal coverage.
    """
    from wordfield.api.loading import load_pretrained

    tests = [file for given in files for file in list_files([given])]
    vectors = load_pretrained(path, keywords)
    settings: dict[str, Any] = {"restrict_vocab": restrict_vocab, "case_sensitive": case_sensitive, "rule": rule}
    results = [vectors.evaluate(file, **settings, **flags.only(flags.FILES, keywords)) for file in tests]
    if as_json:
        print_json(results)
        return
    rows = [["file", "measure", "score", "coverage", "items"]]
    for result in results:
        rows.append([result["file"], "accuracy" if result["kind"] == "analogies" else "Spearman", *_cells(result)])
        rows += [[f"  {section['name']}", "", *_cells(section)] for section in result["sections"]]
    print_rows(rows)


def _cells(result: Mapping[str, Any]) -> list[str]:
    score = "none" if result["score"] is None else f"{result['score']:.4f}"
    return [score, f"{result['coverage']:.1%}", f"{result['covered']:,} of {result['total']:,}"]
