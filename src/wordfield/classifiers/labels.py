"""Labels as people write them, and the classes that they stand for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from wordfield.base.arrays import Mask
from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, warn
from wordfield.base.limits import MAX_LABELS
from wordfield.base.progress import Note, Progress
from wordfield.classifiers.label_cells import trim_label
from wordfield.sources.tables.cells import are_whole, is_number, without_point

Names = str | Sequence[str] | Mapping[Any, str] | None


def find_classes(labels: list[tuple[str, ...]], progress: Progress) -> list[str]:
    """Return the classes, sorted. Labels that differ only in case or form are one class."""
    forms: dict[str, list[str]] = {}
    counts = Counter(chain.from_iterable(labels))
    rename = without_point if are_whole(counts) else str
    for label, _ in counts.most_common():
        forms.setdefault(_key(rename(label)), []).append(label)
    if merged := [" = ".join(same) for same in forms.values() if len(same) > 1]:
        warn(f"Took labels that differ only in case or form as one: {listing(merged, 5)}.")
    classes = [rename(same[0]) for same in forms.values()]
    if not classes:
        raise InputError(f"No row has a label. Check {option_name('label_column')}.")
    if len(classes) == 1 and all(labels):
        raise InputError(
            f"Every row has the one label {classes[0]!r}, so there is nothing to tell apart. "
            f"Add rows of another class, or check {option_name('label_column')}."
        )
    if len(classes) > MAX_LABELS or 20 < len(labels) <= len(classes) == sum(map(len, labels)):
        raise InputError(
            f"The {counted(len(labels), 'row')} have {len(classes):,} different labels, such as {classes[-1][:50]!r}. "
            f"Labels must repeat, and be at most {MAX_LABELS:,}. Check {option_name('label_column')}."
        )
    if lone := [same[0] for same in forms.values() if len(same) == counts[same[0]] == 1]:
        advice = "Such a label is seldom predicted, and is not in the held-out score"
        progress(Note(f"Only one row has the label{'s' * (len(lone) > 1)} {listing(lone, 5)}. {advice}."))
    return sorted(classes, key=float if all(is_number(label) and "," not in label for label in classes) else _key)


def name_classes(classes: list[str], names: Names) -> list[str]:
    """Return what to show for each class."""
    if names is None:
        return classes
    if isinstance(names, Mapping):
        by_label = _by_key({trim_label(str(label)): name for label, name in names.items()})
        names = [by_label.get(_key(label), "") for label in classes]
    given = [str(name).strip() for name in (re.split("[,，]", names) if isinstance(names, str) else names)]
    if len(given) != len(classes) or len(set(filter(None, given))) != len(classes):
        raise SettingError(
            f"{option_name('names')} must hold {len(classes)} different names, for the labels {listing(classes)} "
            f"in that order, not {listing(given)}."
        )
    return given


def mark_classes(labels: list[tuple[str, ...]], classes: list[str], names: list[str]) -> tuple[Mask, list[str]]:
    """Tell which classes each row has, by label or by name. Labels of no class are returned, and get last columns."""
    given = dict.fromkeys(chain.from_iterable(labels))
    # With the names 1, 2, 3 for the labels 0, 1, 2, the form that fits more of the table has the last word.
    both = sorted((names, classes), key=lambda forms: len(set(map(_key, forms)) & set(map(_key, given))))
    columns = _by_key({label: column for forms in both for column, label in enumerate(forms)})
    found: dict[str, int] = {}
    unseen: list[str] = []
    for label in given:
        if _key(label) not in columns:
            columns[_key(label)] = len(classes) + len(unseen)
            unseen.append(label)
        found[label] = columns[_key(label)]
    if len(unseen) > MAX_LABELS or min(found.values(), default=0) >= len(classes):
        raise InputError(
            f"The table has the labels {listing(unseen, 8)}, but training saw only {listing(classes, 8)}. "
            f"Check {option_name('label_column')}."
        )
    truth = np.zeros((len(labels), len(classes) + len(unseen)), bool)
    rows = np.repeat(np.arange(len(labels)), list(map(len, labels)))
    truth[rows, list(map(found.__getitem__, chain.from_iterable(labels)))] = True
    return truth, unseen


def _by_key(values: dict[str, Any]) -> dict[str, Any]:
    """Index by the labels' keys. 2 and 2.0 stand for each other, unless each has a value of its own."""
    twins = {without_point(label) + end: value for label, value in values.items() for end in ("", ".0", ",0")}
    return {_key(label): value for label, value in (twins | values).items()}


def _key(label: str) -> str:
    """Fold case, except a single letter's; full-width forms; a closing full stop; and an emoji's invisible mark."""
    plain = unicodedata.normalize("NFKC", label).replace("\ufe0f", "")
    return plain if len(plain) == 1 else re.sub(r"(?<=\w\w)[.。]$", "", plain.casefold())
