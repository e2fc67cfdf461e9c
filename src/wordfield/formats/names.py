"""The formats that vectors can be saved in, and the suffixes that stand for them."""

import os
from pathlib import Path
from typing import get_args

from wordfield.base.checks import check_choice
from wordfield.base.errors import OutputError
from wordfield.base.writing import check_suffix, uncompressed
from wordfield.formats.options import Format

MODEL2VEC_FILES = "model.safetensors", "tokenizer.json", "config.json", "modules.json"
_SUFFIXES: dict[str, Format] = {
    ".wf": "native",
    ".safetensors": "native",
    ".csv": "csv",
    ".bin": "word2vec-binary",
    ".txt": "word2vec-text",
    ".vec": "word2vec-text",
    ".tsv": "projector",
    ".parquet": "parquet",
}


def output_format(path: Path, to: Format | None) -> Format:
    """Return the format asked for, or else the one that the path's suffix stands for."""
    if to is None:
        return _SUFFIXES.get(check_suffix(path, *_SUFFIXES), "native")
    check_choice("to", to, get_args(Format))
    return to


def checked_outputs(path: Path, to: Format | None) -> list[Path]:
    """Return the paths to check before any long work. A folder must be new, empty or an earlier static model."""
    if to != "model2vec":
        return output_files(path, to)
    if not path.is_dir():
        if path.exists():
            raise OutputError(f"{path} is a file, and the model2vec format is a folder. Give it a new name.")
        return [path]
    if any(map(Path.exists, files := output_files(path, to))) and not _is_static_model(path):
        raise OutputError(f"{path} holds another kind of model, which would be lost. Choose another folder.")
    return files


def _is_static_model(folder: Path) -> bool:
    return (folder / "modules.json").is_file() and b"StaticEmbedding" in (folder / "modules.json").read_bytes()


def output_files(path: Path, to: Format | None) -> list[Path]:
    """Return every file that saving will write."""
    if to == "model2vec":
        return [path / name for name in MODEL2VEC_FILES]
    return [path, metadata_path(path)] if output_format(path, to) == "projector" else [path]


def source_files(source: str | os.PathLike[str]) -> list[Path]:
    """Return every file that loading may read, which no output may replace."""
    path = Path(source).expanduser()
    if path.is_dir():
        return [
            file for file in path.rglob("*") if file.suffix in (".safetensors", ".json") or file.name == "vocab.txt"
        ]
    if path.suffix.lower() == ".safetensors":
        return [path, path.with_name("vocab.txt")]
    return [path, *metadata_files(path)] if ".tsv" in path.name.lower() else [path]


def metadata_files(path: Path) -> list[Path]:
    """Name the files that may hold the words of a projector file: ours, gensim's, TensorBoard's and its tutorial's."""
    own = metadata_path(path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path).name
    return [path.with_name(name) for name in (own, own.replace("_tensor_", "_"), "metadata.tsv", "meta.tsv")]


def metadata_path(path: Path) -> Path:
    """Name the file that holds the words of a projector file."""
    return path.with_name(f"{uncompressed(path).stem}_metadata.tsv")
