"""`LanguageModel`: a trained network with its tokens, and what can be asked of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, get_args, overload

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Ids
from wordfield.base.checks import check_choice, check_integer, pick
from wordfield.base.errors import InputError, listing
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.formats import native
from wordfield.formats.rows import check_answers
from wordfield.formats.shapes import check_array
from wordfield.language_model.examples import Examples
from wordfield.language_model.generation import continue_text
from wordfield.language_model.network import Network, make_network
from wordfield.language_model.scripts import Scripts, convert
from wordfield.language_model.settings import Plan, Poem, Sampling, SamplingKeywords, Script, Settings
from wordfield.language_model.softmax import log_sum_exp
from wordfield.language_model.tokens import SPECIALS, UNKNOWN, read_stream, rows_of, warn_of_unknown
from wordfield.language_model.weights import Weights, checked_weights, describe_layers, shapes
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
    from wordfield.language_model.poems.poet import Poet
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

    def __repr__(self) -> str:
        return f"<LanguageModel of {len(self.tokens):,} tokens, {self.plan.network}, context {self.plan.context}>"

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
        own = slice(len(SPECIALS), min(len(SPECIALS) + count, len(self.tokens)))
        metadata: dict[str, Any] = {"tokenizer": self.tokenizer, "settings": self.settings, "losses": self.losses}
        return Vectors(self.tokens[own], Storage(self.weights.C[own]), self.counts[own], **metadata)

    @public
    def predict(self, text: Prompt, topn: int = 10) -> list[tuple[str, float]]:
        """Return the likeliest tokens after the start of a line, each with its probability. `</s>` ends the line."""
        check_integer("topn", topn, 1)
        rows, script = self._prompt(text)
        logits = self._network.softmax.logits(self._network.after(rows)[1])
        probabilities = np.exp(logits[0] - log_sum_exp(logits.copy()))
        if script is None:
            return likeliest(self.tokens, probabilities, topn)
        forms, merged = self._scripts.other_forms  # 發 and 髮 are both 发.
        return likeliest(forms, np.bincount(merged, probabilities).astype(float), topn)

    @overload
    def generate(self, start: Prompt = "", *, n: None = None, **keywords: Unpack[SamplingKeywords]) -> str: ...
    @overload
    def generate(self, start: Prompt = "", *, n: int, **keywords: Unpack[SamplingKeywords]) -> list[str]: ...
    @public
    def generate(
        self, start: Prompt = "", *, n: int | None = None, **keywords: Unpack[SamplingKeywords]
    ) -> str | list[str]:
        """Write a text that begins with `start`, or a list of `n` texts. The keywords of poems ask for a poem."""
        sampling, poem, script = pick(Sampling, {**keywords, "n": n}), pick(Poem, keywords), keywords.get("script")
        if script is not None:
            check_choice("script", script, get_args(Script))
        if poem.is_asked:
            texts = self._poet.write("".join(start), poem, script, sampling)
        else:
            opening, (prompt, foreign) = [start] if isinstance(start, str) else list(start), self._prompt(start)
            script = self._scripts.target(script, foreign)
            endings = continue_text(self._network, prompt, sampling)
            texts = [join_tokens(opening + [self.tokens[row] for row in rows], self.tokenizer.name) for rows in endings]
            typed = join_tokens(opening, self.tokenizer.name)
            texts = [typed + convert(text, script)[len(typed) :] for text in texts]
        return texts[0] if n is None else texts

    @public
    def evaluate(
        self, text: "Source | Corpus", *, progress: Progress = silent, **keywords: Unpack[EventKeywords]
    ) -> Perplexity:
        """Measure how well the model predicts a text."""
        network = self._network
        stream = read_stream(text, self.tokenizer, self._rows, pick(TextOptions, keywords), progress)
        perplexity = network.perplexity(Examples.all_of(stream))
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
            "layers": describe_layers(self.weights),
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
        settings = Settings(**{"network": "plain"} | header["settings"])  # Early files name none.
        tokens, plan = native.unpack_words(arrays["words"]), Plan(**asdict(settings))
        layers = {symbol: arrays[f"network.{symbol}"] for symbol in shapes(len(tokens), plan)}
        weights = checked_weights(layers, len(tokens), plan)
        check_array("counts", arrays["counts"], np.integer, len(tokens))
        tokenizer = unpack_tokenizer(header, arrays)
        return cls(tokens, arrays["counts"], weights, tokenizer, plan, header["losses"], header["perplexities"])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {token: row for row, token in enumerate(self.tokens)}

    @cached_property
    def _network(self) -> Network:
        for array in self.weights:
            check_answers(np.vdot(array, array))  # Weights whose squares overflow would do the same to a layer.
        return make_network(self.weights, self.plan, len(self.tokens))

    @cached_property
    def _scripts(self) -> Scripts:
        return Scripts(self.tokens, self.counts)

    @cached_property
    def _poet(self) -> "Poet":
        from wordfield.language_model.poems.poet import Poet

        return Poet(self._network, self.tokens, self._scripts, lambda text: self._rows_of(self.tokenizer(text)))

    def _rows_of(self, tokens: list[str]) -> Ids:
        return rows_of([token if token in self._rows else self._scripts.variant(token) for token in tokens], self._rows)

    def _prompt(self, text: Prompt) -> tuple[Ids, Script | None]:
        """Return a prompt's rows, and its script if that is not the model's. Name the tokens that the model lacks."""
        if isinstance(text, str):
            foreign = self._scripts.foreign(text)
            text = convert(text, foreign and self._scripts.learnt)
            # A prompt of characters may end in a space, which a line never does.
            keeps_space = self.tokenizer.name == "chars" and text.strip()
            tokens = self.tokenizer(text + "\ue000")[:-1] if keeps_space else self.tokenizer(text)
        else:
            foreign, tokens = None, list(text)
        rows = self._rows_of(tokens)
        pairs = dict(zip(tokens, rows, strict=True)).items()
        if unknown := [token for token, row in pairs if row == UNKNOWN and token.lower() != SPECIALS[UNKNOWN]]:
            if (rows == UNKNOWN).all():
                raise InputError(f"The model does not know {listing(unknown)}. Start with words from its text.")
            warn_of_unknown(unknown)
        return rows, foreign
