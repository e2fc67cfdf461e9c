"""The trainers. Each is imported by its own call, so that none needs another's libraries."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from wordfield.api.loading import Pretrained, load_pretrained
from wordfield.api.outputs import check_outputs, save_finished
from wordfield.base.checks import pick
from wordfield.base.errors import SettingError, option_name
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File, hidden_beside
from wordfield.classifiers import settings as classifier_settings
from wordfield.formats import native
from wordfield.formats.names import checked_outputs, output_format
from wordfield.formats.options import Format, PretrainedKeywords
from wordfield.language_model import settings as lm_settings
from wordfield.sources.options import Column, ReadOptions, SourceKeywords
from wordfield.sources.reader import Reader, Source
from wordfield.sources.tables.table import Hints
from wordfield.studies.settings import Resampling
from wordfield.text.corpus import Corpus
from wordfield.text.options import TextKeywords, TextOptions, TokenizerKeywords
from wordfield.training.settings import Loss, Method, RunOptions, Settings, Teaching, Window
from wordfield.vectors.callbacks import Callback
from wordfield.vectors.saving import check_words
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.classifiers.dataset import LabelColumns
    from wordfield.classifiers.labels import Names
    from wordfield.classifiers.model import Classifier
    from wordfield.classifiers.run import Suspect
    from wordfield.language_model.model import LanguageModel


class TrainKeywords(PretrainedKeywords, TextKeywords):
    """The shared keywords of a trainer that reads a corpus."""


class ClassifierKeywords(PretrainedKeywords, TokenizerKeywords, SourceKeywords):
    """The shared keywords of a trainer that reads labelled rows."""


@public
def train(
    corpus: Source | Corpus,
    *,
    method: Method = Settings.method,
    loss: Loss | None = None,
    subwords: bool = False,
    min_n: int | None = None,
    max_n: int | None = None,
    phrases: bool = False,
    phrase_threshold: float | None = None,
    init: Pretrained = None,
    teacher: File | None = None,
    teacher_prompt: str | None = None,
    device: str | None = None,
    dim: int | None = None,
    window: Window | None = None,
    negative: int | None = None,
    sample: float | None = None,
    noise_power: float | None = None,
    x_max: float | None = None,
    character_weight: float | None = None,
    min_count: int | None = None,
    max_words: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    threads: int | None = None,
    seed: int = Settings.seed,
    reproducible: bool = False,
    repeats: int | None = None,
    resample_by: Column | None = None,
    output: File | None = None,
    to: Format | None = None,
    checkpoint: File | None = None,
    resume: bool = False,
    memory: int | str | None = None,
    cluster: str | None = None,
    workers: int | None = None,
    callback: Callback | None = None,
    progress: Progress = silent,
    **keywords: Unpack[TrainKeywords],
) -> Vectors:
    """Learn word vectors. Settings left out are chosen to suit the corpus, and kept in `vectors.settings`.

    Args:
        corpus: A path (file or folder), a list of `Path`s, a `Corpus`, a data frame, or any iterable of
            strings or of token lists.
        loss: Negative sampling by default, or the hierarchical or the full softmax.
        subwords: Give unseen words vectors, from their character n-grams of length `min_n` to `max_n`.
        phrases: Join pairs such as new_york, if their NPMI is above `phrase_threshold`.
        init: Vectors to start from and adapt to the corpus, or a path to load them from.
        teacher: A sentence encoder to learn from, as `hf://owner/repo` or a folder. The vectors then have its word
            pieces, and embed sentences nearly as it does. Needs the extra `teacher`.
        teacher_prompt: What the teacher gets before each text, in place of its own prompt.
        device: Where the teacher runs. By default, an NVIDIA GPU where there is one.
        window: The context on each side, or "all" for the whole line.
        negative: Negative samples for each positive one, drawn by their count to the `noise_power`.
        sample: The threshold for subsampling frequent words; 0 keeps them all.
        x_max: For GloVe: pairs seen this often get the full weight.
        character_weight: How far a Chinese word moves toward the others that share its characters; 0 for not at all.
        min_count: Drop words seen fewer times.
        max_words: Keep exactly this many of the commonest words.
        reproducible: Give the same vectors for a `seed` on several threads too.
        repeats: Train on so many resamples of the rows. The vectors are their mean, and queries give intervals.
        resample_by: Resample the groups of rows that share this column, such as whole documents.
        output: A file to save the vectors in. It is checked before training.
        to: The format of `output`, if its suffix is not to choose.
        checkpoint: A file to keep the run's state in. By default a hidden one beside `output`.
        resume: Go on from the checkpoint.
        memory: A limit, in bytes or such as "2G".
        cluster: The address of a Ray cluster, or "local".
        workers: How many workers to use on the cluster.
        callback: Called with each finished `Epoch`. It returns True to stop the run.
        progress: Called with notes and progress events. `print` will do.
    """
    given, options = dict(locals()), pick(TextOptions, keywords)
    settings, teaching = pick(Settings, given), pick(Teaching, given)
    teaching.check({"subwords": subwords, "init": init, "group_by": options.group_by})
    (resampling := pick(Resampling, given)).check(given, options.group_by)
    if path := None if output is None else Path(output).expanduser():
        to = output_format(path, to)
        _check_outputs(checked_outputs(path, to), [corpus], options, [init, teacher])
        given["checkpoint"] = checkpoint or hidden_beside(path, ".checkpoint")
    run_options, start = pick(RunOptions, given), _pretrained(init, keywords)
    from wordfield.studies.resampling import read_groups, train_repeats
    from wordfield.training.run import preparing

    groups = None
    if resample_by is not None:
        (corpus, groups), options = read_groups(corpus, resample_by, options, progress), TextOptions()
    with preparing(corpus, settings, run_options, start, options, progress, teaching) as prepared:
        if path and to:
            check_words(prepared.vocabulary.words + ([] if start is None else start.words), to)
        vectors = train_repeats(prepared, resampling, groups, progress) if repeats else prepared.run(progress, callback)
        if path:  # The checkpoint stays until this has worked.
            save_finished(vectors, path, to)
    return vectors


@public
def train_language_model(
    corpus: Source | Corpus,
    *,
    network: lm_settings.NetworkName | None = None,
    context: int | None = None,
    dim: int | None = None,
    hidden: int | None = None,
    activation: lm_settings.Activation = lm_settings.Settings.activation,
    min_count: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    dropout: float | None = None,
    seed: int = lm_settings.Settings.seed,
    valid: Source | Corpus | None = None,
    init: Pretrained = None,
    device: str | None = None,
    output: File | None = None,
    callback: Callback | None = None,
    progress: Progress = silent,
    **keywords: Unpack[TrainKeywords],
) -> "LanguageModel":
    """Learn to predict the next token. Settings left out are chosen to suit the corpus. Needs PyTorch.

    Args:
        corpus: As for `train`. Each line or string is one text.
        network: "plain" is Bengio's. "deep" adds an LSTM's summary of the line, and is the default from 100,000
            tokens.
        context: How many of the last tokens the hidden layer sees.
        hidden: Units in the hidden layer, and in the LSTM.
        min_count: Tokens seen fewer times become <unk>.
        valid: Text for choosing the best epoch. By default a little of the corpus is held out.
        init: Vectors to start the embedding table from, or a path to load them from.
        device: PyTorch's name for one. By default, an NVIDIA GPU where there is one.
        output: A file to save the model in. It is checked before training.
        callback: As for `train`. A run that it stops still keeps its best epoch.
        progress: Called with notes and progress events. `print` will do.
    """
    settings, options = pick(lm_settings.Settings, locals()), pick(TextOptions, keywords)
    _check_outputs([output], [corpus, valid], options, [init], native.SUFFIXES)
    from wordfield.language_model import run

    model = run.train(corpus, settings, valid, _pretrained(init, keywords), device, options, progress, callback)
    if output is not None:
        save_finished(model, output)
    return model


@public
def train_classifier(
    table: Source,
    labels: Iterable[Any] | None = None,
    *,
    model: classifier_settings.Model = classifier_settings.Settings.model,
    unfreeze: bool = False,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    seed: int = classifier_settings.Settings.seed,
    regularization: float | None = None,
    class_weight: classifier_settings.ClassWeight = None,
    vectors: Pretrained = None,
    teacher: File | None = None,
    teacher_prompt: str | None = None,
    unlabelled: Source | None = None,
    valid: Source | None = None,
    label_column: "LabelColumns" = None,
    label_separator: str | None = None,
    names: "Names" = None,
    device: str | None = None,
    output: File | None = None,
    progress: Progress = silent,
    **keywords: Unpack[ClassifierKeywords],
) -> "Classifier":
    """Learn to label sentences. The score on held-out rows is kept in `classifier.held_out`.

    Args:
        table: A path, a data frame, an iterable of dicts or of (text, label) pairs; or texts, with `labels`.
        labels: For each text, a label or a list of them; or a matrix or data frame of 0 and 1.
        model: An SVM on n-grams, the mean word vector, or an LSTM.
        unfreeze: Let the LSTM change the word vectors.
        regularization: How strongly to keep the weights small, as a multiple of the usual.
        class_weight: "balanced" to count every label alike however rare, or a dict from some labels to their weights.
        vectors: Word vectors, or a path to load them from.
        teacher: In place of those, a sentence encoder to learn from, as for `train`. It helps most with few rows.
        teacher_prompt: What the teacher gets before each text, in place of its own prompt.
        unlabelled: More text for the teacher to read: a path, a data frame or an iterable of strings.
        valid: Labelled rows, given as the table is, to score the model on. It learns nothing from them.
        label_column: The labels' column, by name or number from 1; or a list of columns.
        label_separator: The separator between several labels in one cell. By default it is detected, and "" is none.
        names: What to call the labels, in their sorted order; or a dict from each label to its name.
        device: For the LSTM and the teacher, PyTorch's name for one. By default, an NVIDIA GPU where there is one.
        output: A file to save the classifier in. It is checked before training.
        progress: Called with notes and progress events. `print` will do.
    """
    settings, options = pick(classifier_settings.Settings, locals()), pick(TextOptions, keywords)
    Teaching(teacher, teacher_prompt).check({"vectors": vectors})
    if unlabelled is not None and teacher is None:
        raise SettingError(f"{option_name('unlabelled')} applies only with {option_name('teacher')}.")
    settings.check_use(vectors is not None or teacher is not None, device if teacher is None else None)
    _check_outputs([output], [table, unlabelled, valid], options, [vectors, teacher], native.SUFFIXES)
    from wordfield.classifiers import dataset, run

    rows = dataset.read_examples(table, labels, label_column, Reader(options, progress))
    reading = pick(ReadOptions, {"encoding": options.encoding, "encoding_errors": options.encoding_errors})
    if valid is not None:  # It is read before any long work.
        scored = dataset.read_examples(valid, None, label_column, Reader(options, progress), rows.columns)
        run.check_validation(scored, rows, names, label_separator)
    if teacher is None:
        pretrained, lessons = _pretrained(vectors, keywords), None
    else:
        from wordfield.training.run import load_teacher

        reader = Reader(reading, progress, Hints(preferred=rows.columns, rows_matter=False))
        texts = chain(rows.texts, chain.from_iterable(() if unlabelled is None else reader.texts(unlabelled)))
        teaching = Teaching(teacher, teacher_prompt, device)
        distillation = load_teacher(teaching, Settings(seed=settings.seed))
        pretrained = distillation.teach_texts(texts, progress)
        lessons = distillation.lessons(rows.texts, pretrained, progress)
    arguments = rows, settings, pretrained, names, label_separator, device, options, progress
    classifier = run.train(*arguments, lessons=lessons).classifier
    if valid is not None:
        report = classifier.evaluate(
            scored.texts, [own[0] if len(own) == 1 else list(own) for own in scored.labels], missing=""
        )
        classifier.held_out = {"rows": report["rows"], "accuracy": report["accuracy"], "macro_f1": report["macro_f1"]}
        progress(Note(f"Validation accuracy {report['accuracy']:.1%} and macro-F1 {report['macro_f1']:.1%}."))
    if output is not None:
        save_finished(classifier, output)
    return classifier


@public
def review(
    table: Source,
    labels: Iterable[Any] | None = None,
    *,
    vectors: Pretrained = None,
    label_column: "LabelColumns" = None,
    label_separator: str | None = None,
    seed: int = classifier_settings.Settings.seed,
    progress: Progress = silent,
    **keywords: Unpack[ClassifierKeywords],
) -> "list[Suspect]":
    """List the rows that are most likely mislabelled, the surest first. The arguments are `train_classifier`'s.

    Each row is judged by a model that never saw it.
    """
    from wordfield.classifiers import dataset, run

    settings, options = classifier_settings.Settings(seed=seed), pick(TextOptions, keywords)
    rows = dataset.read_examples(table, labels, label_column, Reader(options, progress))
    pretrained = _pretrained(vectors, keywords)
    return run.train(rows, settings, pretrained, None, label_separator, None, options, progress, True).suspects(rows)


def _check_outputs(
    outputs: Iterable[File | None],
    texts: list[object],
    options: TextOptions,
    models: list[object],
    suffixes: Sequence[str] = (),
) -> None:
    check_outputs(outputs, texts, options.include, [*models, options.dictionary, options.stop_words], suffixes)


def _pretrained(source: Pretrained, keywords: Mapping[str, Any]) -> Vectors | None:
    return None if source is None else load_pretrained(source, keywords)
