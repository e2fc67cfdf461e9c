"""The parts of a classifier, as the header and arrays of a native file and back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.limits import MAX_EXAMPLES
from wordfield.classifiers.head import Head
from wordfield.classifiers.linear.centres import CentreScorer
from wordfield.classifiers.linear.means import MeanScorer
from wordfield.classifiers.linear.ngrams import NgramScorer
from wordfield.classifiers.lstm.scorer import LstmScorer
from wordfield.classifiers.metrics import HeldOut
from wordfield.classifiers.scorer import Scorer
from wordfield.classifiers.settings import Settings
from wordfield.classifiers.vocabulary import HASH_BITS, Vocabulary
from wordfield.formats import native
from wordfield.formats.shapes import check_array, check_range, check_types
from wordfield.vectors import packing
from wordfield.vectors.vectors import Vectors

_SCORERS: dict[str, Any] = {"ngrams": NgramScorer, "mean": MeanScorer, "centres": CentreScorer, "lstm": LstmScorer}
# A field's name in the file, where that differs.
_STORED_NAMES = {"scorer_weights": "trust", "smoothing": "doubt", "idf": "rarities"}


@dataclass(frozen=True)
class Labels:
    """The classes as the training table wrote them, in sorted order, and as they are shown."""

    classes: list[str]
    names: list[str]
    is_multi_label: bool
    separator: str  # The separator between several labels in a cell, if there is one.
    columns: list[str] = field(default_factory=list)  # The training table's names for its text and then its labels.


@dataclass(eq=False, repr=False)
class Parts:
    """All that a classifier is made of."""

    labelling: Labels
    vocabulary: Vocabulary
    scorers: list[Scorer]
    head: Head
    plan: Settings
    losses: list[float]
    held_out: HeldOut | None


def parts_of(model: Parts) -> Parts:
    """Return the parts alone, without what a classifier has cached."""
    return Parts(*(getattr(model, one.name) for one in fields(Parts)))


def pack(model: Parts, info: dict[str, Any]) -> tuple[dict[str, Any], native.Arrays]:
    """Put each part's arrays under `part.field`."""
    vocabulary, kinds = model.vocabulary, {kind: name for name, kind in _SCORERS.items()}
    header = info | {"labelling": asdict(model.labelling), "scorers": [kinds[type(s)] for s in model.scorers]}
    arrays = packing.pack_tokenizer(vocabulary.tokenizer)
    arrays |= {"words": native.pack_words(vocabulary.words), "frequencies": vocabulary.frequencies}
    if len(vocabulary.short_hashes):
        header["hash_bits"], arrays["short_hashes"] = vocabulary.hash_bits, vocabulary.short_hashes
    parts: dict[str, Any] = {"head": model.head} | {f"scorer{i}": scorer for i, scorer in enumerate(model.scorers)}
    for name, part in parts.items():
        arrays |= {f"{name}.{_STORED_NAMES.get(one.name, one.name)}": getattr(part, one.name) for one in fields(part)}
    if vocabulary.vectors is not None:
        header["negation"] = float(vocabulary.negation)
        header["vectors"], own = packing.pack(vocabulary.vectors)
        arrays |= {f"vectors.{name}": array for name, array in own.items()}
    return header, arrays


def unpack(header: dict[str, Any], arrays: Mapping[str, NDArray[Any]], limit: int | None) -> Parts:
    """Undo `pack`, with only the first `limit` word vectors."""

    def part(name: str, kind: Any) -> Any:
        return kind(*(arrays[f"{name}.{_STORED_NAMES.get(one.name, one.name)}"] for one in fields(kind)))

    own = {key.removeprefix("vectors."): arrays[key] for key in arrays if key.startswith("vectors.")}
    vectors = Vectors(**packing.unpack(header["vectors"], own, limit)) if "vectors" in header else None
    words, tokenizer = native.unpack_words(arrays["words"]), packing.unpack_tokenizer(header, arrays)
    check_types("scorers", header["scorers"], str)
    if set(header["scorers"]) - _SCORERS.keys():
        raise native.NewerError
    hashed = (arrays["short_hashes"], header["hash_bits"]) if "hash_bits" in header else ()
    negation = {"negation": header["negation"]} if "negation" in header else {}
    model = Parts(
        Labels(**header["labelling"]),
        Vocabulary(words, arrays["frequencies"], header["rows"], tokenizer, vectors, *hashed, **negation),
        [part(f"scorer{i}", _SCORERS[kind]) for i, kind in enumerate(header["scorers"])],
        part("head", Head),
        Settings(**header["settings"]),
        header["losses"],
        header["held_out"],
    )
    _check(model)
    return model


def _check(model: Parts) -> None:
    labelling, vocabulary, labels = model.labelling, model.vocabulary, len(model.labelling.names)
    for texts in (labelling.classes, labelling.names, [labelling.separator], labelling.columns):
        check_types("labels", texts, str)
    check_range("labels", len(labelling.classes), max(labels, 1), labels)
    check_range("rows", vocabulary.size, 1, MAX_EXAMPLES)
    check_range("negations", vocabulary.negation, -1, 1)
    check_range("scorers", len(model.scorers), 1, np.inf)
    check_array("hashes", vocabulary.short_hashes, np.int64, None)
    check_types("hashes", [vocabulary.hash_bits], int)
    check_range("hashes", vocabulary.hash_bits, 1, HASH_BITS)
    check_array("counts", vocabulary.frequencies, np.integer, len(vocabulary.words))
    check_range("counts", vocabulary.frequencies, 0, vocabulary.size)
    if model.held_out is not None:
        check_types("held-out metrics", [model.held_out["accuracy"], model.held_out["macro_f1"]], float)
    model.head.check(labels, len(model.scorers))
    for scorer in model.scorers:
        scorer.check(labels, len(vocabulary), 0 if vocabulary.vectors is None else vocabulary.vectors.dim)
