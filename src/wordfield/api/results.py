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
from wordfield.studies.bias import Association, Position
from wordfield.studies.changes import Changes, Period
from wordfield.studies.passages import Passage
from wordfield.studies.period_space import Course
from wordfield.text.corpus import Stats
from wordfield.text.phrases import Phrase
from wordfield.training.glove.cooccurrence import Cooccurrence
from wordfield.vectors.callbacks import Epoch
from wordfield.vectors.comparison import Change, Comparison
from wordfield.vectors.embeddings import Info
from wordfield.vectors.evaluation import Evaluation
from wordfield.vectors.intervals import Interval, Neighbour

__all__ = [
    "Association", "Change", "Changes", "ClassifierInfo", "Comparison", "Converted", "Cooccurrence", "Course",
    "Coverage", "Epoch", "Evaluation", "Event", "Group", "HeldOut", "Hit", "IndexInfo", "Info", "Interval",
    "LabelScores", "LanguageModelInfo", "Mistake", "Neighbour", "Note", "Page", "Passage", "Period", "Perplexity",
    "Phrase", "Position", "Prediction", "Reading", "Reason", "Report", "Shrunk", "Stats", "Suspect", "Topic",
    "Training", "Working",
]  # fmt: skip
