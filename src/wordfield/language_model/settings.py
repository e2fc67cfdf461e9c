"""The settings of `lm train` and `lm generate`. This module imports nothing heavy, so that `--help` is quick."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from wordfield.base.checks import check_choice, check_integer, check_number, check_rate
from wordfield.base.errors import SettingError, option_name

Activation = Literal["gelu", "relu", "tanh"]
NetworkName = Literal["deep", "plain"]
Script = Literal["simplified", "traditional"]

TINY_TOKENS = 5_000  # A smaller text is memorized: no validation split, dropout or weight decay.
_DEEP_TOKENS = 100_000  # A smaller text needs small batches, at which an LSTM is slow.
_LARGE_TOKENS = 5_000_000
_TINY_STEPS = 600


@dataclass(frozen=True)
class Settings:
    """How to train. None leaves the choice to `adapt`, which looks at the corpus."""

    network: NetworkName | None = None
    context: int | None = None
    dim: int | None = None
    hidden: int | None = None
    activation: Activation = "gelu"
    min_count: int | None = None
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        if self.network is not None:
            check_choice("network", self.network, get_args(NetworkName))
        check_integer("context", self.context, 1, 256)
        check_integer("dim", self.dim, 1, 4_096)
        check_integer("hidden", self.hidden, 1, 16_384)
        check_choice("activation", self.activation, get_args(Activation))
        check_integer("min_count", self.min_count, 0)
        check_integer("epochs", self.epochs, 1, 1_000_000)
        check_integer("batch_size", self.batch_size, 1, 65_536)
        check_rate(self.learning_rate)
        check_number("dropout", self.dropout, 0, 0.9)
        check_integer("seed", self.seed, 0)


@dataclass(frozen=True)
class Plan:
    """The settings of one run, with every choice made."""

    network: NetworkName
    context: int
    dim: int
    hidden: int
    activation: Activation
    min_count: int
    epochs: int
    batch_size: int
    learning_rate: float
    dropout: float
    seed: int


def default_min_count(tokens: int, has_unknowns: bool) -> int:
    """Some tokens must be unknown in training, for the model to learn how likely that is."""
    if tokens >= _LARGE_TOKENS:
        return 5
    return 1 if tokens < TINY_TOKENS or has_unknowns else 2


def adapt(settings: Settings, min_count: int, tokens: int, are_characters: bool) -> Plan:
    """Fill in every setting left open."""
    is_tiny = tokens < TINY_TOKENS
    network = settings.network or ("plain" if tokens < _DEEP_TOKENS else "deep")
    batch_size = settings.batch_size or (256 if is_tiny else min(2 ** round(math.log2(tokens**0.5)), 1024))
    if is_tiny:
        epochs = math.ceil(_TINY_STEPS / math.ceil(tokens / batch_size))
    else:
        epochs = min(max(int(12 * (1e6 / tokens) ** 0.65), 1), 12)  # 5 at 3.5 million tokens, 1 at 20 million.
        if network == "deep" and not are_characters:  # Its epoch costs two of the plain one's, whose context is short.
            epochs = math.ceil(epochs / 2)
    epochs = settings.epochs or epochs
    # More epochs overfit more.
    dropout = 0.03 * (epochs - 2) if network == "plain" else 0.06 * (epochs - 4)
    dropout = 0.0 if is_tiny else round(min(max(dropout, 0.0), 0.3), 3)
    context, dim, hidden = (2, 160, 256) if network == "deep" else (16 if are_characters else 6, 128, 512)
    return Plan(
        network=network,
        context=settings.context or context,
        dim=settings.dim or (32 if is_tiny else dim),
        hidden=settings.hidden or (128 if is_tiny else hidden),
        activation=settings.activation,
        min_count=min_count,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=settings.learning_rate or 0.003,
        dropout=dropout if settings.dropout is None else settings.dropout,
        seed=settings.seed,
    )


class SamplingKeywords(TypedDict, total=False):
    """How to generate.

    Args:
        temperature: Lower is safer, and 0 always takes the likeliest token. By default 1.
        top_k: Sample only from this many likeliest tokens.
        top_p: Sample only from the likeliest tokens whose probabilities sum to this.
        max_tokens: Stop after this many tokens, if the line has not ended. By default 100.
        seed: The same seed gives the same texts.
        form: For a regular Chinese poem, characters by lines, such as "5x4".
        like: A poem whose line lengths, marks, rhyme places and tones the new one takes.
        acrostic: The first character of each line of a poem.
        rhyme: A character for a poem to rhyme with, by 平水韵.
        about: Words for a poem to be about.
        free: Lift a poem's rules of tone, rhyme and repetition.
        script: The Chinese characters to write in. By default those of the request, or else the model's.
    """

    temperature: float | None
    top_k: int | None
    top_p: float | None
    max_tokens: int | None
    seed: int | None
    form: str | None
    like: str | None
    acrostic: str | None
    rhyme: str | None
    about: str | Sequence[str] | None
    free: bool | None
    script: Script | None


@dataclass(frozen=True)
class Sampling:
    """How to sample. Temperature is applied first, then top-k, then top-p."""

    n: int = 1
    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None
    max_tokens: int = 100
    seed: int | None = None

    def __post_init__(self) -> None:
        check_integer("n", self.n, 1, 1_000_000)
        check_number("temperature", self.temperature, 0, 100)
        check_integer("top_k", self.top_k, 1)
        check_number("top_p", self.top_p, 0, 1)
        check_integer("max_tokens", self.max_tokens, 1, 100_000)
        check_integer("seed", self.seed, 0)


@dataclass(frozen=True)
class Poem:
    """What is asked of a poem."""

    form: str | None = None
    like: str | None = None
    acrostic: str | None = None
    rhyme: str | None = None
    about: str | Sequence[str] = ()
    free: bool = False

    def __post_init__(self) -> None:
        for name in ("like", "acrostic", "rhyme", "about"):
            if not all(
                isinstance(one, str | None) for one in (self.subjects if name == "about" else [getattr(self, name)])
            ):
                raise SettingError(f"{option_name(name)} takes text, not {getattr(self, name)!r}.")
        if self.form is not None and self.like is not None:
            raise SettingError(f"Give {option_name('form')} or {option_name('like')}, not both.")

    @property
    def subjects(self) -> list[str]:
        """The texts of `about`."""
        return list(self.about) if isinstance(self.about, list | tuple) else [self.about]  # type: ignore[list-item]

    @property
    def is_asked(self) -> bool:
        """Whether to write a poem at all."""
        return bool(self.subjects) or any(one is not None for one in (self.form, self.like, self.acrostic, self.rhyme))
