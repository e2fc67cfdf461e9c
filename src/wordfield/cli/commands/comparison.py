"""`wordfield compare`."""

from typing import Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.base.errors import counted
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_rows, tell


@flags.takes(flags.LOAD)
def compare(
    a: Annotated[str, Argument(metavar="A", help="A file of word vectors in any format.")],
    b: Annotated[str, Argument(metavar="B", help="Another, from other text.")],
    top: options.Top = 20,
    neighbours: Annotated[int, Option(metavar="N", min=1, help="How many to list on each side.")] = 5,
    min_count: Annotated[int | None, Option(metavar="N", help="List only words seen N times on both sides.")] = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """List the words whose use differs most between two sets of vectors.

    Rare words move by chance, so the list is in order of score: how far a word's distance stands out among words
    of like frequency. Two models have no control. For a test, give their texts to `wordfield changes`.
    """
    result = wf.compare(a, b, topn=top, neighbours=neighbours, min_count=min_count, **keywords)
    above = counted(sum(change.score > result.noise for change in result.changed), "word")
    verdict = "This list is no more than noise" if result.is_noise else f"This list starts with {above} above the noise"
    tell(f"Aligned on {result.shared:,} shared words.")
    tell(f"{verdict}: chance alone gives scores up to about {result.noise:.1f}. For a test, use `wordfield changes`.")
    if as_json:
        facts = {"shared": result.shared, "noise": result.noise, "is_noise": result.is_noise}
        print_json(facts | {"changed": [change._asdict() for change in result.changed]})
        return
    rows = [("word", "score", "distance", f"neighbours in {a}", f"neighbours in {b}")]
    for word, distance, score, near_a, near_b in result.changed:
        rows.append((word, f"{score:.1f}", f"{distance:.3f}", ", ".join(near_a), ", ".join(near_b)))
    print_rows(rows)
