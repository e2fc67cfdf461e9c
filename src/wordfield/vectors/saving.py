"""`Vectors` into a file of any format."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.errors import OutputError, warn
from wordfield.base.han import has_han
from wordfield.base.writing import check_output, check_suffix, writing
from wordfield.formats import fasttext, model2vec, native, plain, projector, word2vec
from wordfield.formats.names import checked_outputs, output_files, output_format
from wordfield.formats.options import Format
from wordfield.formats.rows import check_finite
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.packing import pack
from wordfield.vectors.subwords import Subwords

ROW_SUFFIXES = ".npy", ".parquet", ".csv"


def check_words(words: Sequence[str], to: Format) -> None:
    """Refuse words that a format cannot hold."""
    if to in ("word2vec-binary", "word2vec-text", "glove", "fasttext"):
        word2vec.check_words(words)
    if to in ("word2vec-text", "glove") and "\t" in words[0]:
        raise OutputError(f"The first word, {words[0]!r}, would be read as two fields. Save as .wf or .parquet.")


def save(vectors: Embeddings, path: Path, to: Format | None) -> None:
    """Write in the format that `to` names, or else the suffix."""
    to = output_format(path, to)
    words, matrix = vectors.words, vectors.storage[:]
    check_words(words, to)
    check_finite("The matrix", words, matrix, lambda row: f"row {row:,}")
    if vectors.repeats and to != "native":
        warn("This format holds only the mean of the repeats, so it gives no intervals. A .wf file keeps them.")
    if to == "model2vec":
        _save_static(vectors, path)
        return
    if vectors.subwords and to != "native" and (to != "fasttext" or vectors.pieces):
        lost = "word pieces" if vectors.pieces else "n-grams"
        warn(f"This format has no {lost}, so unknown words get no vector from it. A .wf file keeps them.")
    with ExitStack() as stack:
        draft, *others = [stack.enter_context(writing(file)) for file in output_files(path, to)]
        match to:
            case "native":
                native.write(draft, *pack(vectors))
            case "word2vec-binary":
                word2vec.write(draft, words, matrix)
            case "word2vec-text" | "glove":
                plain.write(draft, words, matrix, header=to != "glove")
            case "fasttext":
                _save_fasttext(vectors, draft)
            case "projector":
                projector.write(draft, others[0], words, matrix)
            case "parquet" | "csv":
                from wordfield.formats import frames

                frames.write_vectors(draft, to, matrix, words, vectors.counts)


def _save_fasttext(vectors: Embeddings, path: Path) -> None:
    """fastText averages a word's own row with its n-grams, so solve for the row that gives our vector."""
    words, rows = [word.encode() for word in vectors.words], vectors.storage[:]
    if any(b"\0" in word for word in words):
        raise OutputError("A word holds a NUL character, which ends a word in this format. Save as .wf or .parquet.")
    ngrams = Subwords(np.zeros((0, vectors.dim), np.float32), 0, 0)
    if isinstance(vectors.subwords, Subwords):
        ngrams, means = vectors.subwords.in_buckets(any(map(has_han, vectors.words))), np.zeros_like(rows)
        sizes = ngrams.average_into(means, [word * (word != b"</s>") for word in words], own_rows=0)[:, None]
        rows = (rows + sizes * (rows - means)).astype(np.float32)
        if vectors.subwords.keys is not None:
            warn("fastText's n-grams share buckets, so it gives unknown words only nearly the same vectors.")
    counts = np.ones(len(words), np.int64) if vectors.counts is None else vectors.counts.clip(1)
    fasttext.write(path, words, counts, rows, np.asarray(ngrams.matrix, np.float32), (ngrams.shortest, ngrams.longest))


def _save_static(vectors: Embeddings, folder: Path) -> None:
    """Write a table and a tokenizer that embed a text as `Vectors.embed` does, and say where they cannot."""
    for path in checked_outputs(folder, "model2vec"):
        check_output(path)
    if pieces := vectors.pieces:
        matrix, definition = np.asarray(pieces.matrix, np.float32), pieces.definition.tobytes()
        lost: dict[str, object] = {"the stop words": vectors.tokenizer and vectors.tokenizer.stop_words}
    else:
        matrix, (definition, lost) = np.pad(vectors.storage[:], ((0, 1), (0, 0))), _word_tokenizer(vectors)
    if names := [name for name, is_lost in lost.items() if is_lost]:
        warn(f"The model2vec format cannot hold {', or '.join(names)}. Some texts get other vectors from it.")
    folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        drafts = [stack.enter_context(writing(file)) for file in output_files(folder, "model2vec")]
        model2vec.write(
            drafts, matrix, definition, *((pieces.normalize, pieces.max_pieces) if pieces else (False, None))
        )


def _word_tokenizer(vectors: Embeddings) -> tuple[bytes, dict[str, object]]:
    if model2vec.UNKNOWN in vectors.lookup.rows:
        raise OutputError(f"In the model2vec format, the word {model2vec.UNKNOWN} stands for all unknown ones.")
    tokenizer = vectors.tokenizer or Tokenizer(keep_case=not all(word == word.lower() for word in vectors.words))
    is_chinese = tokenizer.name == "words" and 20 * sum(map(has_han, vectors.words)) > len(vectors)
    forms = {"words": ["NFKC", *["Lowercase"] * (not tokenizer.keep_case)], "whitespace": [], "function": []}.get(
        tokenizer.name, ["NFC"]
    )
    lost: dict[str, object] = {
        "the n-grams": vectors.subwords,
        "the phrases": vectors.phrases,
        "the dictionary": tokenizer.dictionary,
        "stop words of several tokens": any(" " in word for word in tokenizer.stop_words),
        "jieba's segmentation": is_chinese,
        "the segmentation of Japanese or Thai": set(tokenizer.languages) - {"chinese"},
        "the tokenizer's function": tokenizer.function_name,
        "our matching of words in another case or with symbols": not vectors.tokenizer,
    }
    return model2vec.word_tokenizer(
        vectors.words, vectors.counts, forms, tokenizer.portable_pattern(), is_chinese
    ), lost


def save_rows(matrix: Floats, path: Path) -> None:
    """Write vectors that have no words, in the format of the suffix, or else NumPy's."""
    suffix = check_suffix(path, *ROW_SUFFIXES)
    with writing(path) as draft:
        if suffix in (".parquet", ".csv"):
            from wordfield.formats import frames

            frames.write_vectors(draft, suffix[1:], matrix)
        else:
            with draft.open("wb") as file:
                np.save(file, matrix)
