"""The types of what the public functions return and hand to callbacks, for annotations."""

from wordfield.api.converting import Converted, Shrunk
from wordfield.base.progress import Event, Note, Reading, Training, Working
from wordfield.classifiers.explaining import Reason
from wordfield.classifiers.metrics import Coverage, HeldOut, LabelScores, Mistake, Report
from wordfield.classifiers.model import ClassifierInfo, Prediction
from wordfield.classifiers.run import Suspect
from wordfield.documents.duplicates import Group
from wordfield.documents.index import IndexInfo
from wordfield.documents.search import Hit
from wordfield.documents.topics import Topic
from wordfield.language_model.model import LanguageModelInfo, Perplexity
from wordfield.plotting.explorer.page import Page
from wordfield.text.corpus import Stats
from wordfield.text.phrases import Phrase
from wordfield.training.glove.cooccurrence import Cooccurrence
from wordfield.vectors.callbacks import Epoch
from wordfield.vectors.comparison import Change, Comparison
from wordfield.vectors.embeddings import Info
from wordfield.vectors.evaluation import Evaluation

__all__ = [
    "Change",
    "ClassifierInfo",
    "Comparison",
    "Converted",
    "Cooccurrence",
    "Coverage",
    "Epoch",
    "Evaluation",
    "Event",
    "Group",
    "HeldOut",
    "Hit",
    "IndexInfo",
    "Info",
    "LabelScores",
    "LanguageModelInfo",
    "Mistake",
    "Note",
    "Page",
    "Perplexity",
    "Phrase",
    "Prediction",
    "Reading",
    "Reason",
    "Report",
    "Shrunk",
    "Stats",
    "Suspect",
    "Topic",
    "Training",
    "Working",
]  # fmt: skip
