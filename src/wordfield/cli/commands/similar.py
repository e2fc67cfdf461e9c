"""`wordfield similar` and `wordfield neighbours`."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.api.outputs import check_outputs
from wordfield.base.errors import SettingError, counted, warn
from wordfield.cli import flags, options
from wordfield.cli.console import ask_for, print_json, print_rows, progress_display, tell
from wordfield.cli.scores import Confidence, MinCount, print_scores
from wordfield.cli.words import is_known, match_case, read_among, split_line, waiting_lines
from wordfield.vectors.settings import CONFIDENCE

_WEIGHTED = re.compile(r"(.+):([-+]?[0-9]*\.?[0-9]+)")
_MAX_EXPLAINED = 5


@flags.takes(flags.LOAD)
def similar(
    path: options.VectorsPath,
    words: Annotated[
        list[str] | None, Argument(metavar="WORD", help="Words to add together. WORD:2 gives one a weight.")
    ] = None,
    minus: Annotated[list[str] | None, Option(metavar="WORD", help="A word to subtract. May be repeated.")] = None,
    vector: Annotated[str | None, Option(metavar="NUMBERS", help="A raw vector to add, such as 0.1,-0.4,2.")] = None,
    among: options.Among = None,
    min_count: MinCount = None,
    top: options.Top = 10,
    confidence: Confidence = CONFIDENCE,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """List the nearest words, by cosine, with their counts. A model with repeats adds intervals.

    With no WORD, answer one query a line from standard input, each with one line.
    """
    vectors = wf.load_vectors(path, **keywords)
    pool = read_among(vectors, among, keywords)
    plus, negative = _terms(vectors, [words or [], minus or []])
    if vector is not None:
        plus.append(re.split(r"[\s,;]+", vector.strip("[]() \n")))
    choice: dict[str, Any] = {"negative": negative, "topn": top, "among": pool, "min_count": min_count}
    if plus:
        found = vectors.similar(plus, confidence=confidence, **choice)
        print_json(found) if as_json else print_scores(found, confidence)
    else:
        _answer_lines(vectors, choice, confidence, as_json)


def _terms(vectors: "wf.Vectors", queries: Sequence[Sequence[str]]) -> list[list[Any]]:
    """Turn typed words into (word, weight) pairs."""
    pairs = [[_weighted(vectors, word) for word in query] for query in queries]
    matched = iter(match_case(vectors, [word for query in pairs for word, _ in query]))
    return [[(next(matched), weight) for _, weight in query] for query in pairs]


def _weighted(vectors: "wf.Vectors", typed: str) -> tuple[str, float]:
    parts = _WEIGHTED.fullmatch(typed)
    return (parts[1], float(parts[2])) if parts and not is_known(vectors, typed) else (typed, 1.0)


def _answer_lines(vectors: "wf.Vectors", choice: dict[str, Any], confidence: float, as_json: bool) -> None:
    """Give each line of input one line of output. One that has no answer does not stop the rest."""
    vectors[[word for word, _ in choice["negative"]]]  # A mistake here would fail every line.
    vectors.most_similar_many([], **choice)
    is_typed = sys.stdin.isatty()
    if is_typed:
        ask_for("a query")
    failures = 0
    for lines in waiting_lines():
        asked = {i: terms for i, terms in enumerate(_terms(vectors, [split_line(vectors, x) for x in lines])) if terms}
        known = {i: terms for i, terms in asked.items() if vectors.look_up([word for word, _ in terms])[0].any(1).all()}
        try:
            rankings = dict(zip(known, vectors.most_similar_many(known.values(), **choice), strict=True))
        except SettingError:  # Some words cancel out.
            rankings = {}
        for i in sorted(asked.keys() - rankings.keys()):
            is_explained = is_typed or failures < _MAX_EXPLAINED  # Finding close spellings takes a while.
            try:
                if is_explained or vectors.look_up([word for word, _ in asked[i]])[1].all():
                    rankings[i] = vectors.most_similar(asked[i], **choice)
            except (wf.UnknownWordError, SettingError) as error:
                if is_explained:
                    tell(str(error))
            failures += i not in rankings
        for i, line in enumerate(lines):
            ranking = rankings.get(i, [])
            if as_json or is_typed:
                found: list[Any] = [{"word": word, "score": score} | _count(vectors, word) for word, score in ranking]
                if ranking and vectors.repeats:
                    found = vectors.similar(asked[i], confidence=confidence, **choice)
                print_json(found) if as_json else print_scores(found, confidence)
            else:
                print_rows([[line.strip(), *(cell for word, score in ranking for cell in (word, f"{score:.4f}"))]])
    if failures and not is_typed:
        warn(f"{counted(failures, 'line')} had an unknown word or a zero vector, and got no neighbours.")


def _count(vectors: "wf.Vectors", word: str) -> dict[str, int]:
    return {"count": int(vectors.counts[vectors.row(word)])} if vectors.counts is not None and word in vectors else {}


@flags.takes(flags.LOAD)
def neighbours(
    path: options.VectorsPath,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help="The .csv or .parquet file to write.")],
    top: Annotated[int, Option("-n", "--topn", min=1, help="How many neighbours each word or item gets.")] = 10,
    among: options.Among = None,
    excel: Annotated[
        bool, Option("--excel", help='Write such ids as 00123 as ="00123", which a spreadsheet leaves as they are.')
    ] = False,
    approximate: options.Approximate = False,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Save the nearest neighbours of every word or item in one table."""
    check_outputs([output], others=[path, among])
    vectors = wf.load_vectors(path, **keywords)
    pool = read_among(vectors, among, keywords)
    with progress_display() as progress:
        rows = vectors.save_neighbours(output, top, among=pool, excel=excel, approximate=approximate, progress=progress)
    tell(f"Saved {counted(rows, 'row')} for {counted(len(vectors), 'item')} to {output}.")
    if as_json:
        print_json({"file": str(output), "items": len(vectors), "rows": rows})
