"""`wordfield changes`, `axis`, `weat` and `contexts`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import wordfield as wf
from wordfield.base.errors import counted
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_rows, progress_display, tell
from wordfield.cli.scores import Confidence, MinCount, print_scores
from wordfield.studies.settings import Settings
from wordfield.vectors.settings import CONFIDENCE

if TYPE_CHECKING:
    from wordfield.api.results import Changes, Course, Passage

_LISTED = 30
_TEXT = [flag for flag in flags.TEXT if flag not in flags.EVENTS]
_test, _model, _picture = (partial(Option, rich_help_panel=panel) for panel in ("Test", "Model", "Picture"))

Title = Annotated[str | None, _picture(metavar="TEXT", help="A heading.")]


@flags.takes(_TEXT)
def changes(
    context: Context,
    table: Annotated[list[str], Argument(metavar="TABLE", help="Tables with a column of text.")],
    by: Annotated[str, Option(metavar="COLUMN", help="The column of years, dates or groups.")],
    periods: Annotated[int | None, Option(metavar="N", help="Periods of equal text. By default, up to 5.")] = None,
    breaks: Annotated[str | None, Option(metavar="A,B", help="Or where new periods start, as in 1865,1945.")] = None,
    word: Annotated[
        list[str] | None, Option("--word", metavar="WORD", help="Report on this word in any case. May be repeated.")
    ] = None,
    top: Annotated[
        int | None, Option("-n", "--topn", min=1, help=f"How many words to list. By default {_LISTED}; in JSON, all.")
    ] = None,
    neighbours: Annotated[int, Option(metavar="N", help="How many to list in each period.")] = Settings.neighbours,
    resample_by: Annotated[
        str | None, _test(metavar="COLUMN", help="Rows that share this are one document. By default it is detected.")
    ] = None,
    min_count: Annotated[int | None, _test(metavar="N", help="Uses that a word needs in a period: 10 or 20.")] = None,
    alpha: Annotated[float, _test(metavar="P", help="The chance that any listed word is false.")] = Settings.alpha,
    shuffles: Annotated[int, _test(metavar="N", help="How often to shuffle the periods.")] = Settings.shuffles,
    phrases: Annotated[bool, _model("--phrases", help="Join pairs such as new_york.")] = False,
    dim: Annotated[int | None, _model(help="The dimension of the vectors.")] = None,
    window: Annotated[int | None, _model(help="The context on each side.")] = None,
    epochs: Annotated[int | None, _model(help="Passes over the text.")] = None,
    seed: Annotated[int, _model(help="For every random choice.")] = 1,
    threads: Annotated[int | None, _model(help="Threads to train on. By default, every usable core.")] = None,
    plot: Annotated[Path | None, _picture(metavar="OUT", help="A .png, .svg or .pdf picture, or .html page.")] = None,
    title: Title = None,
    size: options.Size = None,
    dpi: options.Dpi = None,
    coordinates: options.Coordinates = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Find the words whose use changed between periods or groups.

    Each word is tested against the same documents with their periods shuffled, and only those that pass are listed.
    """
    given = {name: value for name, value in context.params.items() if name not in ("table", "top", "as_json")}
    with progress_display() as progress:
        result = wf.changes(options.paths(table), progress=progress, **given)
    for period in result.periods:
        tell(f"{period.label}: {counted(period.tokens, 'token')} in {counted(period.documents, 'document')}.")
    listed = result.changed[: top or (None if as_json else 0 if word else _LISTED)]
    verdict = f"of {counted(result.tested, 'word')} changed beyond chance (alpha {alpha:g})."
    if result.changed:
        rest = f" The first {len(listed):,} follow; -n lists more." * (0 < len(listed) < len(result.changed))
        tell(f"{len(result.changed):,} {verdict}{rest}")
    if as_json:
        print_json(_as_json(result, listed))
    else:
        if not result.changed:
            print(f"Nothing changed beyond chance, of {counted(result.tested, 'word')} tested (alpha {alpha:g}).")
        for course in result.asked + [course for course in listed if course not in result.asked]:
            _print_course(course, result)
    if plot:
        tell(f"Saved {plot}{f' and {coordinates}' if coordinates else ''}.")


def _as_json(result: "Changes", listed: "list[Course]") -> dict[str, Any]:
    return {
        "changed": [course._asdict() for course in listed],
        "asked": [course._asdict() | {"changed": course in result.changed} for course in result.asked],
        "periods": [{"label": label, "tokens": tokens, "documents": size} for label, tokens, size, _ in result.periods],
        "tested": result.tested,
        "settings": result.settings,
    }


def _print_course(course: "Course", result: "Changes") -> None:
    facts = "too rare to test"
    if course.score is not None:
        facts = f"score {course.score:.2f}, p {course.p:.3g}"
        if course in result.asked:
            verdict = "changed" if course in result.changed else "not beyond chance"
            facts = f"{verdict}: {facts} among all words, {course.p_alone:.3g} alone"
    rows = [(course.word, "", "", facts)]
    for period, count, near in zip(result.periods, course.counts, course.neighbours, strict=True):
        rows.append(("", period.label, counted(count, "use"), ", ".join(near)))
    print_rows(rows)


@flags.takes(flags.LOAD)
def axis(
    context: Context,
    path: options.VectorsPath,
    pair: Annotated[list[str], Option(metavar="A:B", help="The scale runs from A to B. May be repeated.")],
    words: Annotated[
        list[str] | None, Argument(metavar="WORD", help="The words to place. By default, the farthest out.")
    ] = None,
    topn: Annotated[int, Option("-n", "--topn", min=1, help="With no WORD, how many for each side.")] = 10,
    among: options.Among = None,
    min_count: MinCount = None,
    confidence: Confidence = CONFIDENCE,
    plot: Annotated[Path | None, _picture("--plot", "-o", metavar="OUT", help="Draw it: .png, .svg or .pdf.")] = None,
    title: Title = None,
    size: options.Size = None,
    dpi: options.Dpi = None,
    coordinates: options.Coordinates = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Place words on a scale made from pairs, such as he:she."""
    given = {name: value for name, value in context.params.items() if name not in ("path", "as_json")}
    with progress_display() as progress:
        positions = wf.axis(path, progress=progress, **given)
    print_json(positions) if as_json else print_scores(positions, confidence)
    if plot:
        tell(f"Saved {plot}{f' and {coordinates}' if coordinates else ''}.")


@flags.takes(flags.LOAD)
def weat(
    path: options.VectorsPath,
    targets: Annotated[tuple[str, str], Option(metavar="FILE FILE", help="Two lists, such as flowers and insects.")],
    attributes: Annotated[
        tuple[str, str], Option(metavar="FILE FILE", help="Two more, such as pleasant and unpleasant words.")
    ],
    confidence: Confidence = CONFIDENCE,
    seed: Annotated[int, Option(help="For the splits, if they are too many to try all.")] = 1,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Measure a bias, by the Word Embedding Association Test.

    The effect size is positive if the first targets lean more to the first attributes than the second targets do.
    """
    with progress_display() as progress:
        result = wf.weat(path, targets, attributes, confidence=confidence, seed=seed, progress=progress, **keywords)
    if as_json:
        print_json(result)
        return
    rows = [("effect size", f"{result['effect_size']:.4f}")]
    if "low" in result:
        rows.append((f"{100 * confidence:g}% interval", f"{result['low']:.4f} to {result['high']:.4f}"))
    splits = f"all {result['splits']:,}" if result["exact"] else f"{result['splits']:,} random"
    rows += [("p", f"{result['p']:.3g}"), ("test", f"one-sided, over {splits} splits of the targets")]
    for name, (one, other) in {"targets": result["targets"], "attributes": result["attributes"]}.items():
        rows.append((name, f"{len(one):,} and {len(other):,} words"))
    print_rows(rows)


@flags.takes(_TEXT)
def contexts(
    text: Annotated[str, Argument(metavar="TEXT", help="A file, a folder or - for standard input.")],
    word: Annotated[str, Argument(metavar="WORD", help="A word or a phrase.")],
    other: Annotated[str | None, Argument(metavar="[WORD]", help="A second one that the row must have.")] = None,
    model: Annotated[str | None, Option(metavar="FILE", help="Tokenize as this model does.")] = None,
    topn: Annotated[int, Option("-n", "--topn", min=0, help="How many, spread evenly over the text; 0 for all.")] = 20,
    width: Annotated[int, Option(metavar="N", help="Tokens to show on each side.")] = 10,
    window: Annotated[int | None, Option(metavar="N", help="How many tokens apart two words may be.")] = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Show the passages in which a word occurs, or two do, with file and row."""
    keywords |= {"model": model, "topn": topn or None, "width": width, "window": window}
    with progress_display() as progress:
        passages = wf.contexts(options.paths([text]), word, other, progress=progress, **keywords)
    if as_json:
        print_json(passages)
    else:
        print_rows([(one["file"], str(one["row"]), _marked(one)) for one in passages])


def _marked(passage: "Passage") -> str:
    text = passage["text"]
    for start, end in reversed(passage["marks"]):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return " ".join(text.split())
