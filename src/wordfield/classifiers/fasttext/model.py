"""`FastTextClassifier`: a supervised `.bin` or `.ftz`, with the methods of our own classifiers."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordfield.base.arrays import Floats, Ids, Mask, Offsets, slices
from wordfield.base.errors import MissingPartError, OutputError
from wordfield.classifiers.fasttext import kernels
from wordfield.classifiers.model import KIND, Classifier, ClassifierInfo
from wordfield.classifiers.packing import Labels
from wordfield.compute.binding import bound
from wordfield.compute.simd import aligned_rows
from wordfield.compute.threads import mapped, usable_cores
from wordfield.formats.fasttext import LOSSES, Supervised
from wordfield.formats.rows import check_answers
from wordfield.sources.tables.labelled import PREFIX
from wordfield.text.spacing import as_lines
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.vectors import Vectors

_END = " </s>\n"
_JOB_TEXTS, _PENDING_ROWS = 4096, 256


class FastTextClassifier(Classifier):
    """Gives fastText's labels, less their `__label__`, and its probabilities."""

    def __init__(self, model: Supervised) -> None:
        header, words = model.header, model.header.words
        names = [label.decode(errors="replace").removeprefix(PREFIX) for label in header.encoded[words:]]
        self._outputs, self._children = model.outputs, _huffman_children(header.counts[words:])
        if header.loss not in (kernels.HIERARCHICAL, kernels.SOFTMAX):  # Of equals, fastText gives the last.
            names, self._outputs = names[::-1], model.outputs[::-1].copy()
        self.labelling, self.held_out, self.losses = Labels(names, names, LOSSES[header.loss] == "ova", ""), None, []
        self._settings = {"model": "fasttext", "loss": LOSSES[header.loss], "word_ngrams": header.word_ngrams}
        ngrams = (header.longest, max(header.word_ngrams, 1)) if header.buckets else (0, 1)
        self._shape = words, header.buckets, header.shortest, *ngrams, header.loss
        self._kept = model.kept
        self._table = aligned_rows(*model.inputs.shape)
        self._table[:, : header.dim] = model.inputs
        data = np.frombuffer(b"\0".join([*header.encoded, b""]), np.uint8)
        self._dictionary = np.zeros((1 << (2 * len(header.encoded)).bit_length(), 4), np.uint32)
        end = header.encoded.index(b"</s>") if b"</s>" in header.encoded else -1
        pending = np.empty(_PENDING_ROWS, np.int32)
        kernels.prepare(data, self._dictionary, self._shape, self._kept, self._table, end, pending)

    @property
    def tokenizer(self) -> Tokenizer:
        """fastText splits at white space, and changes nothing."""
        return Tokenizer("whitespace")

    @property
    def settings(self) -> dict[str, Any]:
        """The main settings that fastText was given."""
        return self._settings

    @property
    def vectors(self) -> Vectors:
        """Not kept. `wf.load_vectors` reads those of a `.bin`."""
        raise MissingPartError("This is a quantised or loaded fastText classifier. For word vectors, load its .bin.")

    def info(self) -> ClassifierInfo:
        """Describe the classifier, in plain values. Its file does not count its rows."""
        return {
            "kind": KIND,
            "words": self._shape[0],
            "dim": self._outputs.shape[1],
            "labels": self.labels,
            "multi_label": self.is_multi_label,
            "rows": 0,
            "held_out": None,
            "tokenizer": self.tokenizer.info(),
            "settings": self.settings,
            "losses": [],
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Refuse, since the model's own file is the one to keep."""
        raise OutputError("A fastText classifier cannot be saved as .wf. Keep its own file.")

    @cached_property
    def _best(self) -> Callable[[str], tuple[int, float, bool]]:
        call = bound(kernels.best_label, *self._arguments(), np.empty((1, len(self.labels) + 1), np.float32), b"")
        lock = threading.Lock()

        def best(text: str) -> tuple[int, float, bool]:
            line = (text.replace("\n", " ") + _END).encode("utf-8", "replace")
            with lock:
                return call(line)  # type: ignore[no-any-return]

        return best

    def run(self, texts: Sequence[str]) -> tuple[Floats, Mask]:
        """Return the probabilities, and which texts have no known word."""
        out = np.empty((len(texts), len(self.labels) + 1), np.float32)
        if len(texts) <= _JOB_TEXTS:
            self._fill(texts, out)
        else:
            mapped(lambda job: self._fill(texts[job], out[job]), slices(len(texts), _JOB_TEXTS), usable_cores())
        check_answers(out)
        return out[:, :-1], out[:, -1] > 0

    def _fill(self, texts: Sequence[str], out: Floats) -> None:
        text = np.frombuffer(as_lines(texts, _END).encode(errors="replace"), np.uint8)
        kernels.predict(text, *self._arguments(), out=out)  # type: ignore[misc]

    def _arguments(self) -> Any:
        """Return the model as the kernels take it, with new buffers."""
        model = self._dictionary, self._shape, self._kept, self._table, self._outputs, self._children
        scratch = np.empty((2, max(self._table.shape[1], 2 * len(self.labels) + 2)), np.float32)
        return *model, np.empty(_PENDING_ROWS, np.int32), np.empty(self._shape[4], np.uint64), scratch


def _huffman_children(counts: Offsets) -> Ids:
    """Return the two children of each inner node. The counts fall, and a tie goes to an inner node, as in fastText."""
    weights, children = counts.tolist(), []
    leaf, node = len(counts) - 1, len(counts)
    for _ in range(2 * (len(counts) - 1)):
        is_leaf = leaf >= 0 and (node == len(weights) or weights[leaf] < weights[node])
        children.append(leaf if is_leaf else node)
        leaf, node = leaf - is_leaf, node + (not is_leaf)
        if len(children) % 2 == 0:
            weights.append(weights[children[-1]] + weights[children[-2]])
    return np.array(children, np.int32).reshape(-1, 2)
