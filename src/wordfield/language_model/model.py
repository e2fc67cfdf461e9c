"""`LanguageModel`: a trained network with its tokens, and what can be asked of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Ids
from wordfield.base.checks import check_integer, pick
from wordfield.base.errors import InputError, listing, require, warn
from wordfield.base.han import has_han
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.formats import native
from wordfield.formats.rows import check_answers
from wordfield.formats.shapes import check_array
from wordfield.language_model.generation import Slot, continue_text, fill
from wordfield.language_model.poems import FREE, poem_pattern
from wordfield.language_model.settings import Plan, Sampling, SamplingKeywords, Settings
from wordfield.language_model.tokens import SPECIALS, UNKNOWN, context_after, read_examples, rows_of
from wordfield.language_model.weights import Weights
from wordfield.sources.options import EventKeywords
from wordfield.text.options import TextOptions
from wordfield.text.spacing import join_tokens
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.embeddings import Info
from wordfield.vectors.packing import pack_tokenizer, unpack_tokenizer
from wordfield.vectors.search import likeliest
from wordfield.vectors.storage import Storage
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.language_model.network import Network
    from wordfield.sources.reader import Source
    from wordfield.text.corpus import Corpus

KIND = "language-model"

Prompt = str | Sequence[str]  # Text, or its tokens.


class LanguageModelInfo(Info):
    """A description of a language model, with its validation perplexity after each epoch."""

    layers: list[dict[str, Any]]
    parameters: int
    perplexities: list[float]


class Perplexity(TypedDict):
    """The exact perplexity, the number of tokens with the ends of lines, and how many of them are unknown."""

    perplexity: float
    tokens: int
    unknown: int


@dataclass(eq=False, repr=False)
class LanguageModel:
    """Row i of the embedding table is `tokens[i]`. The first two are the end of a line and the unknown token."""

    tokens: list[str]
    counts: NDArray[np.int64]
    weights: Weights
    tokenizer: Tokenizer
    plan: Plan
    losses: list[float]  # For each epoch: the training loss,
    perplexities: list[float]  # and the validation perplexity, if there was text for it.
    device: str | None = None  # The one that training was given. It is not saved.

    def __repr__(self) -> str:
        return f"<LanguageModel of {len(self.tokens):,} tokens, context {self.plan.context}>"

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords that reproduce the run."""
        return asdict(self.plan)

    @cached_property
    def vectors(self) -> Vectors:
        """The embedding table as word vectors, without the two special tokens."""
        return self.first_vectors(len(self.tokens))

    def first_vectors(self, count: int) -> Vectors:
        """Return the vectors of the most frequent tokens."""
        own = slice(len(SPECIALS), len(SPECIALS) + count)
        metadata: dict[str, Any] = {"tokenizer": self.tokenizer, "settings": self.settings, "losses": self.losses}
        return Vectors(self.tokens[own], Storage(self.weights.C[own]), self.counts[own], **metadata)

    @public
    def predict(self, text: Prompt, topn: int = 10) -> list[tuple[str, float]]:
        """Return the likeliest tokens after the start of a line, each with its probability. `</s>` ends the line."""
        check_integer("topn", topn, 1)
        context = context_after(self._prompt(text), self.plan.context)
        return likeliest(self.tokens, self._network.probabilities(context)[0], topn)

    @overload
    def generate(self, start: Prompt = "", *, n: None = None, **keywords: Unpack[SamplingKeywords]) -> str: ...
    @overload
    def generate(self, start: Prompt = "", *, n: int, **keywords: Unpack[SamplingKeywords]) -> list[str]: ...
    @public
    def generate(
        self, start: Prompt = "", *, n: int | None = None, **keywords: Unpack[SamplingKeywords]
    ) -> str | list[str]:
        """Write a text that begins with `start`, or a list of `n` texts."""
        form, acrostic, sampling = keywords.get("form"), keywords.get("acrostic"), pick(Sampling, {**keywords, "n": n})
        if form is not None or acrostic is not None:
            texts = self._poems(poem_pattern(form, acrostic, "".join(start)), sampling)
        else:
            opening = [start] if isinstance(start, str) else list(start)
            endings = continue_text(self._network, self._prompt(start), sampling)
            texts = [join_tokens(opening + [self.tokens[row] for row in rows], self.tokenizer.name) for rows in endings]
        return texts[0] if n is None else texts

    @public
    def evaluate(
        self, text: "Source | Corpus", *, progress: Progress = silent, **keywords: Unpack[EventKeywords]
    ) -> Perplexity:
        """Measure how well the model predicts a text."""
        network = self._network
        stream, positions = read_examples(text, self.tokenizer, self._rows, pick(TextOptions, keywords), progress)
        perplexity = network.perplexity(stream, positions)
        return {"perplexity": perplexity, "tokens": len(stream) - 1, "unknown": int((stream == UNKNOWN).sum())}

    @public
    def perplexity(
        self, text: "Source | Corpus", *, progress: Progress = silent, **keywords: Unpack[EventKeywords]
    ) -> float:
        """Return the perplexity of `evaluate` alone."""
        return self.evaluate(text, progress=progress, **keywords)["perplexity"]

    @public
    def info(self) -> LanguageModelInfo:
        """Describe the model, in plain values."""
        return {
            **self.vectors.info(),
            "kind": KIND,
            "layers": self.weights.layers(),
            "parameters": sum(array.size for array in self.weights),
            "perplexities": self.perplexities,
        }

    @public
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.wf` file. For the word vectors in another format, use `model.vectors.save`."""
        arrays = {f"network.{name}": array for name, array in self.weights._asdict().items()}
        arrays |= pack_tokenizer(self.tokenizer)
        native.save(
            Path(path).expanduser(),
            self.info(),
            arrays | {"words": native.pack_words(self.tokens), "counts": self.counts},
        )

    @classmethod
    def unpack(cls, header: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> "LanguageModel":
        """Undo `save`."""
        tokens, plan = native.unpack_words(arrays["words"]), Plan(**asdict(Settings(**header["settings"])))
        weights = Weights(*(arrays[f"network.{name}"] for name in Weights._fields))
        weights.check(len(tokens), plan)
        check_array("counts", arrays["counts"], np.integer, len(tokens))
        tokenizer = unpack_tokenizer(header, arrays)
        return cls(tokens, arrays["counts"], weights, tokenizer, plan, header["losses"], header["perplexities"])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {token: row for row, token in enumerate(self.tokens)}

    @cached_property
    def _network(self) -> "Network":
        require("torch", "A language model")
        from wordfield.compute.pytorch import choose_device
        from wordfield.language_model.network import Network

        for array in self.weights:
            check_answers(np.vdot(array, array))  # Weights whose squares overflow would do the same to a layer.
        return Network.from_weights(self.weights, self.plan.activation, choose_device(self.device))

    def _prompt(self, text: Prompt) -> Ids:
        """Return a prompt's rows, and name the tokens that the model lacks."""
        if not isinstance(text, str):
            tokens = list(text)
        elif self.tokenizer.name == "chars" and text.strip():
            tokens = self.tokenizer(text + "\ue000")[:-1]  # A prompt may end in a space, which a line never does.
        else:
            tokens = self.tokenizer(text)
        rows = rows_of(tokens, self._rows)
        if (rows == UNKNOWN).all() and (unknown := self._unknown(tokens)):
            raise InputError(f"The model does not know {listing(unknown)}. Start with words from its text.")
        self._warn_of_unknown(tokens)
        return rows

    def _unknown(self, tokens: list[str]) -> list[str]:
        rows = dict(zip(tokens, rows_of(tokens, self._rows), strict=True))
        return [token for token, row in rows.items() if row == UNKNOWN and token.lower() != SPECIALS[UNKNOWN]]

    def _warn_of_unknown(self, tokens: list[str]) -> None:
        if unknown := self._unknown(tokens):
            warn(f"The model does not know {listing(unknown)}, and reads each as {SPECIALS[UNKNOWN]}.")

    def _poems(self, pattern: str, sampling: Sampling) -> list[str]:
        is_character = np.array([len(token) == 1 and has_han(token) for token in self.tokens])
        if not is_character.any():
            raise InputError("The model knows no Chinese character. Train one on poems, with --tokenizer han.")
        tokens = ["".join(self.tokenizer(given)) for given in pattern]  # `words` writes ， as a comma.
        self._warn_of_unknown(list(filter(has_han, tokens)))
        rows = rows_of(tokens, self._rows).tolist()
        slots: list[Slot] = [is_character if given == FREE else row for given, row in zip(pattern, rows, strict=True)]
        return [
            "".join(self.tokens[row] if given == FREE else given for given, row in zip(pattern, poem, strict=True))
            for poem in fill(self._network, rows_of([], self._rows), slots, sampling)
        ]
