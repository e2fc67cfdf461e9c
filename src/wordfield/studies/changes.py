"""The words whose use changed between periods: the steps, and the result."""

from collections.abc import Container, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wordfield.base.arrays import Indices
from wordfield.base.errors import InputError, option_name, warn
from wordfield.base.progress import Progress
from wordfield.sources.options import Column
from wordfield.sources.reader import Source
from wordfield.studies.period_space import MIN_DOCUMENTS, Course, PeriodSpace, reporting
from wordfield.studies.periods import Periods, bundled, find_documents, split
from wordfield.studies.permutation import Shuffles, p_values
from wordfield.studies.reading import read_corpus
from wordfield.studies.settings import Settings
from wordfield.studies.uses import Contexts
from wordfield.text.options import TextOptions
from wordfield.training import settings as training
from wordfield.training.run import Run, prepare
from wordfield.vectors.lookup import Lookup
from wordfield.vectors.vectors import Vectors

_MAX_BUNDLES = 500  # The test's time grows with the number of documents that are shuffled.


class Period(NamedTuple):
    """A period or a group, with the vectors of the words that it uses. All periods' vectors are in one space."""

    label: str
    tokens: int
    documents: int
    vectors: Vectors


@dataclass(frozen=True)
class Changes:
    """`changed` holds the words that pass the test, and `asked` those that were asked for.

    The highest score comes first, and function words after all others.
    """

    periods: list[Period]
    changed: list[Course] = field(repr=False)
    asked: list[Course] = field(repr=False)
    tested: int
    are_ordered: bool
    settings: dict[str, Any]


def find_changes(
    table: Source,
    by: Column,
    breaks: Sequence[str],
    resample_by: Column | None,
    words: Sequence[str],
    function_words: Container[str],
    settings: Settings,
    learning: training.Settings,
    options: TextOptions,
    progress: Progress,
) -> Changes:
    """Read a table, split it into periods and documents, and test it."""
    corpus, columns = read_corpus(table, options, [by] if resample_by is None else [by, resample_by], progress)
    periods = split(by, *columns[by].cleaned(by, options.missing), np.diff(corpus.offsets), settings.periods, breaks)
    documents, unit = find_documents(periods, columns, resample_by, progress)
    run = prepare(corpus, learning, None, TextOptions(), progress)
    return _test(run, periods, documents, unit, words, function_words, settings, progress)


def _test(
    run: Run,
    periods: Periods,
    documents: Indices,
    unit: str,
    words: Sequence[str],
    function_words: Container[str],
    settings: Settings,
    progress: Progress,
) -> Changes:
    """Train, and test every word that is common enough. `documents` are those of the rows that have a period."""
    random, has_period = np.random.default_rng([run.plan.seed, 2]), periods.of_rows >= 0
    of_rows, bundles = periods.of_rows[has_period], np.full(len(has_period), -1)
    bundles[has_period], bundle_periods = bundled(documents, of_rows, _MAX_BUNDLES, random)
    asked, min_count = _asked_rows(run, words), settings.least_uses(len(run.corpus.ids))
    vectors = run.run(progress)
    keep_probabilities = run.vocabulary.keep_probabilities(run.plan.sample).astype(np.float32)
    contexts = Contexts(run.vocabulary.text(run.corpus), bundles, run.plan.window, keep_probabilities)
    space = PeriodSpace(vectors, contexts, bundle_periods, periods.labels, min_count, progress)

    # Which words compete must not depend on the periods, or the shuffles would not be fair.
    rows = np.flatnonzero(space.counts.sum(axis=0) >= 2 * min_count).tolist()
    shuffles, tests, measures = Shuffles(bundle_periods, settings.shuffles, random), [], []
    for row in reporting(rows, "Shuffling the periods", progress):
        uses = space.uses(row)
        tests.append(shuffles.test(uses, space.drift))
        measures.append(space.measure(row, uses, tests[-1]))
    found = zip(rows, measures, *(p.tolist() for p in p_values(tests)), strict=True)
    results = {row: course._replace(p=p, p_alone=alone) for row, course, alone, p in found if course.score is not None}
    changed = [row for row, course in results.items() if course.p is not None and course.p <= settings.alpha]
    # Function words follow a period's style rather than change their meaning, so they come last.
    changed.sort(key=lambda row: (vectors.words[row].lower() in function_words, -(results[row].score or 0)))
    for row in asked:
        if row not in results:
            warn(
                f"{vectors.words[row]!r} was not tested: that takes {min_count} uses in {MIN_DOCUMENTS} "
                f"documents, in each of two periods. Lower {option_name('min_count')}, or make fewer periods."
            )
    own = [space.vectors(period) for period in range(len(periods.labels))]
    tokens = np.bincount(of_rows, np.diff(run.corpus.offsets)[has_period]).astype(int).tolist()
    sizes = np.bincount(of_rows[np.unique(documents, return_index=True)[1]]).tolist()
    courses = [[results.get(row) or space.untested(row) for row in some] for some in (changed, asked)]
    listed, answers = (_with_neighbours(some, own, settings.neighbours) for some in courses)
    used = asdict(settings) | {"periods": len(own), "min_count": min_count, "documents": unit}
    used |= {"training": vectors.settings, "provenance": vectors.provenance}
    described = list(map(Period, periods.labels, tokens, sizes, own))
    return Changes(described, listed, answers, len(results), periods.are_ordered, used)


def _asked_rows(run: Run, words: Sequence[str]) -> list[int]:
    """Refuse an unknown word before the training."""
    lookup = Lookup(run.vocabulary.words, run.corpus.tokenizer, bool(run.corpus.phrases))
    rows = {}
    for word in words:
        if (row := lookup.find(word)) is None:
            if run.corpus.tokenizer.normalize(word) in run.corpus.words():
                raise InputError(f"{word!r} is too rare in this text to have a vector. Read its uses with `contexts`.")
            raise lookup.unknown(word)
        rows[row] = word
    return list(rows)


def _with_neighbours(courses: list[Course], periods: list[Vectors], count: int) -> list[Course]:
    near = []
    for vectors in periods:
        known = [one.word for one in courses if one.word in vectors.lookup.rows and vectors[one.word].any()]
        near.append(dict(zip(known, vectors.most_similar_many(known, topn=count) if known else [], strict=True)))
    return [one._replace(neighbours=[[word for word, _ in own.get(one.word, [])] for own in near]) for one in courses]
