"""The settings of `classifier train`. This module imports nothing heavy, so that `--help` is quick."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from wordfield.base.checks import check_choice, check_integer, check_number, check_rate
from wordfield.base.errors import SettingError, option_name, warn

Model = Literal["linear", "mean", "lstm"]
ClassWeight = Literal["balanced"] | Mapping[Any, float] | None

THRESHOLD = 0.5  # By default, the probability above which a multi-label model gives a label.
LSTM_UNITS, LSTM_LAYERS = 128, 2

_LSTM_ONLY = "batch_size", "learning_rate", "device"
_UNUSED = {"linear": _LSTM_ONLY, "mean": ("epochs", *_LSTM_ONLY), "lstm": ()}


@dataclass(frozen=True)
class Settings:
    """How to train. None leaves the choice to the model, which looks at the rows."""

    model: Model = "linear"
    unfreeze: bool = False
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    seed: int = 1
    regularization: float | None = None  # Times the usual.
    class_weight: ClassWeight = None

    def __post_init__(self) -> None:
        check_choice("model", self.model, get_args(Model))
        check_integer("epochs", self.epochs, 1, 100_000)
        check_integer("batch_size", self.batch_size, 1, 65_536)
        check_rate(self.learning_rate)
        check_integer("seed", self.seed, 0, 2**63 - 1)
        check_number("regularization", self.regularization, 0.001, 1000)
        if isinstance(self.class_weight, Mapping):
            for weight in self.class_weight.values():
                check_number("class_weight", weight, 1e-6, 1e6)
            object.__setattr__(self, "class_weight", {str(name): float(w) for name, w in self.class_weight.items()})
        elif self.class_weight not in (None, "balanced"):
            raise SettingError(f"{option_name('class_weight')} is balanced, or a weight for some labels.")
        if self.unfreeze and self.model != "lstm":
            raise SettingError(f"Only the LSTM can change its vectors. Set {option_name('model')} to lstm.")

    def check_use(self, has_vectors: bool, device: str | None) -> None:
        """Refuse a model that lacks its vectors, and warn of settings that it does not use."""
        if self.model == "mean" and not has_vectors:
            raise SettingError(f"The mean model needs word vectors. Name them with {option_name('vectors')}.")
        for name in _UNUSED[self.model]:
            if (device if name == "device" else getattr(self, name)) is not None:
                warn(f"{option_name(name)} is ignored: the {self.model} model is solved on the CPU, without it.")
