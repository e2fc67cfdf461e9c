"""`wordfield similar`."""

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.base.errors import SettingError, counted, warn
from wordfield.cli import options
from wordfield.cli.console import print_ranking, print_rows, tell
from wordfield.cli.opening import Opening, opens_vectors
from wordfield.cli.standard_input import waiting_lines
from wordfield.cli.words import is_known, read_among, respell, split_line

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors

_WEIGHTED = re.compile(r"(.+):([-+]?[0-9]*\.?[0-9]+)")
_MOST_EXPLAINED = 5


@opens_vectors()
def similar(
    path: options.VectorsPath,
    words: Annotated[
        list[str] | None, Argument(metavar="WORD", help="Words to add together. WORD:2 gives one a weight.")
    ] = None,
    minus: Annotated[list[str] | None, Option(metavar="WORD", help="A word to subtract. May be repeated.")] = None,
    vector: Annotated[str | None, Option(metavar="NUMBERS", help="A raw vector to add, such as 0.1,-0.4,2.")] = None,
    among: options.Among = None,
    top: options.Top = 10,
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """List the nearest words, by cosine.

    With no WORD, answer one query a line from standard input, each with one line.
    """
    vectors = opening.vectors(path)
    pool = read_among(vectors, among, opening.decoding)
    plus, negative = _terms(vectors, [words or [], minus or []])
    if vector is not None:
        plus.append(re.split(r"[\s,;]+", vector.strip("[]() \n")))
    if plus:
        print_ranking(vectors.most_similar(plus, negative, top, among=pool), as_json)
    else:
        _answer_lines(vectors, negative, pool, top, as_json)


def _terms(vectors: "Vectors", queries: Sequence[Sequence[str]]) -> list[list[Any]]:
    """Turn typed words into (word, weight) pairs."""
    pairs = [[_weighted(vectors, word) for word in query] for query in queries]
    spelled = iter(respell(vectors, [word for query in pairs for word, _ in query]))
    return [[(next(spelled), weight) for _, weight in query] for query in pairs]


def _weighted(vectors: "Vectors", typed: str) -> tuple[str, float]:
    parts = _WEIGHTED.fullmatch(typed)
    return (parts[1], float(parts[2])) if parts and not is_known(vectors, typed) else (typed, 1.0)


def _answer_lines(vectors: "Vectors", negative: list[Any], among: list[str] | None, top: int, as_json: bool) -> None:
    """Give each line of input one line of output. One that has no answer does not stop the rest."""
    from wordfield.vectors import neighbours

    vectors[[word for word, _ in negative]]  # An unknown word here would fail every line.
    pool = neighbours.candidates(vectors, among)
    is_typed = sys.stdin.isatty()
    if is_typed:
        tell("Type a query on each line, and Ctrl-D to end.")
    failures = 0
    for lines in waiting_lines():
        queries = {}
        for i, terms in enumerate(_terms(vectors, [split_line(vectors, line) for line in lines])):
            is_explained = is_typed or failures < _MOST_EXPLAINED  # Finding close spellings takes a while.
            try:
                if terms and (is_explained or vectors.look_up([word for word, _ in terms])[1].all()):
                    queries[i] = neighbours.make_query(vectors, terms, negative)
            except (wf.UnknownWordError, SettingError) as error:
                if is_explained:
                    tell(str(error))
            failures += bool(terms) and i not in queries
        rankings = dict(zip(queries, neighbours.nearest(pool, list(queries.values()), top), strict=True))
        for i, line in enumerate(lines):
            ranking = rankings.get(i, [])
            if as_json or is_typed:
                print_ranking(ranking, as_json)
            else:
                print_rows([[line.strip(), *(cell for word, score in ranking for cell in (word, f"{score:.4f}"))]])
    if failures and not is_typed:
        warn(f"{counted(failures, 'line')} had an unknown word or a zero vector, and got no neighbours.")
