"""The types of what the public functions return and hand to callbacks, for annotations."""

from wordfield.api.loading import Converted
from wordfield.base.progress import Event, Note, Reading, Training
from wordfield.classifiers.metrics import HeldOut, LabelScores, Mistake, Report
from wordfield.classifiers.model import Prediction
from wordfield.language_model.model import Perplexity
from wordfield.plotting.explorer.page import Page
from wordfield.text.corpus import Stats
from wordfield.text.phrases import Phrase
from wordfield.training.glove.cooccurrence import Cooccurrence
from wordfield.vectors.callbacks import Epoch
from wordfield.vectors.comparison import Change, Comparison
from wordfield.vectors.evaluation import Evaluation

__all__ = [
    "Change", "Comparison", "Converted", "Cooccurrence", "Epoch", "Evaluation", "Event", "HeldOut", "LabelScores",
    "Mistake", "Note", "Page", "Perplexity", "Phrase", "Prediction", "Reading", "Report", "Stats", "Training",
]  # fmt: skip
