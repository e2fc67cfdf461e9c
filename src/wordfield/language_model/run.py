"""A training run: text in, `LanguageModel` out."""

from dataclasses import replace

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.errors import InputError, counted, require, warn
from wordfield.base.progress import Note, Progress
from wordfield.language_model import settings as defaults
from wordfield.language_model.examples import MAX_PIECE, Examples
from wordfield.language_model.generation import continue_text
from wordfield.language_model.model import LanguageModel
from wordfield.language_model.network import Network
from wordfield.language_model.settings import TINY_TOKENS, Sampling, Settings
from wordfield.language_model.tokens import SPECIALS, UNKNOWN, as_stream, choose_tokens, read_stream
from wordfield.language_model.weights import initial_weights
from wordfield.sources.reader import Source
from wordfield.text.corpus import Corpus, as_corpus
from wordfield.text.options import TextOptions
from wordfield.text.spacing import join_tokens
from wordfield.vectors.callbacks import Callback, Epoch, asks_to_stop
from wordfield.vectors.matching import check_dim, match_words
from wordfield.vectors.vectors import Vectors

_HELD_OUT_FRACTION, _MAX_HELD_OUT = 0.05, 10_000
_MIN_BATCH_PIECES, _MIN_PIECE = 8, 40
_PREVIEW_TEXTS, _PREVIEW_TOKENS = 2, 32


def train(
    source: Source | Corpus,
    settings: Settings,
    valid: Source | Corpus | None,
    init: Vectors | None,
    device_name: str | None,
    options: TextOptions,
    progress: Progress,
    callback: Callback | None = None,
) -> LanguageModel:
    """Read the text, choose the tokens and the settings, and fit the network."""
    require("torch", "A language model")
    from wordfield.compute.pytorch import choose_device
    from wordfield.language_model.training import Fitted, train_network

    device, random = choose_device(device_name), np.random.default_rng(settings.seed)
    if init is not None:
        settings = replace(settings, dim=check_dim(init, settings.dim))
    corpus = as_corpus(source, options if isinstance(source, Corpus) else replace(options, punctuation=True), progress)
    _check_lines(corpus)
    min_count = settings.min_count
    if min_count is None:
        has_unknowns = "<unk>" in map(str.lower, corpus.decode(corpus.commonest(1)[:1000]))
        min_count = defaults.default_min_count(len(corpus.ids), has_unknowns)
    tokens = choose_tokens(corpus, min_count)
    rows = {token: row for row, token in enumerate(tokens)}
    stream = as_stream(corpus, rows)
    counts = np.bincount(stream[1:], minlength=len(tokens))
    plan = defaults.adapt(settings, min_count, len(stream), corpus.tokenizer.name in ("han", "chars"))

    examples = Examples.all_of(stream, min(max(plan.batch_size // _MIN_BATCH_PIECES, _MIN_PIECE), MAX_PIECE))
    if valid is None:
        examples, held_out = _hold_out(examples, random, progress)
    else:
        held_out = Examples.all_of(read_stream(valid, corpus.tokenizer, rows, options, progress))
    pretrained = None if init is None else _pretrained(init, tokens, corpus, progress)
    unknown = f", {counts[UNKNOWN] / counts.sum():.1%} of the text unknown," if counts[UNKNOWN] else ""
    progress(Note(f"Training {counted(len(tokens), 'token')}{unknown} on {device} with", vars(plan)))

    def preview(network: Network) -> None:
        sampling = Sampling(seed=plan.seed, n=_PREVIEW_TEXTS, max_tokens=_PREVIEW_TOKENS)
        for text in continue_text(network, stream[:0], sampling):
            progress(Note("Sample: " + join_tokens([tokens[row] for row in text], corpus.tokenizer.name)))

    def model(fitted: Fitted) -> LanguageModel:
        weights, losses, perplexities = fitted
        return LanguageModel(tokens, counts, weights, corpus.tokenizer, plan, losses, perplexities)

    def after_epoch(fitted: Fitted) -> bool:
        return asks_to_stop(callback, Epoch(len(fitted.losses), plan.epochs, fitted.losses[-1], model(fitted).vectors))

    weights, stop = initial_weights(counts, plan, pretrained, random), after_epoch if callback else None
    return model(train_network(weights, counts, examples, held_out, plan, device, random, preview, progress, stop))


def _check_lines(corpus: Corpus) -> None:
    if not len(corpus.ids):
        raise corpus.empty()
    lengths = np.diff(corpus.offsets)
    advice = "For Chinese characters pass --tokenizer han, and for letters --tokenizer chars."
    if lengths.max() == 1:
        first = corpus.decode(corpus.ids[:1])[0][:60]
        raise InputError(f"Each line is one word (the first is {first!r}), so there is no next one to learn. {advice}")
    if 2 * np.count_nonzero(lengths == 1) > np.count_nonzero(lengths):
        warn(f"Most lines are one word each, and teach nothing of what comes next. {advice}")


def _hold_out(examples: Examples, random: np.random.Generator, progress: Progress) -> tuple[Examples, Examples | None]:
    """Hold out pieces of lines: a whole book may be on one."""
    if len(examples.stream) < TINY_TOKENS:
        progress(Note("The text is too small to hold any out. To validate, set", {"valid": None}))
        return examples, None
    order = random.permutation(len(examples.starts))
    sizes = (examples.stops - examples.starts)[order].cumsum()
    count = np.searchsorted(sizes, min(_HELD_OUT_FRACTION * examples.size, _MAX_HELD_OUT), side="right")
    held_out = examples.only(order[:count])
    progress(Note(f"Holding out {counted(held_out.size, 'token')} for validation."))
    return examples.only(order[count:]), held_out


def _pretrained(init: Vectors, tokens: list[str], corpus: Corpus, progress: Progress) -> Floats:
    """Return a row for each token: zeros where the vectors lack it."""
    rows, matched = match_words(init, tokens[len(SPECIALS) :], corpus.tokenizer)
    progress(Note(matched))
    rows = np.concatenate([np.full(len(SPECIALS), -1), rows])
    return np.asarray(init.storage[rows] * (rows >= 0)[:, None])
