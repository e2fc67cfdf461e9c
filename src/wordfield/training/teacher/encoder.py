"""`Teacher`: a sentence encoder, loaded through sentence-transformers without running any of its own code."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
from torch import Tensor

from wordfield.base.arrays import Ids, Indices, slices
from wordfield.base.errors import InputError, MissingFileError, option_name, warn
from wordfield.base.progress import Meter
from wordfield.compute.pytorch import choose_device, has_fast_bfloat16, threads_for
from wordfield.compute.threads import running, usable_cores
from wordfield.formats import hub
from wordfield.formats.token_table import read_json
from wordfield.text.pieces import PieceTokenizer
from wordfield.training.settings import Teaching

MULTILINGUAL = "hf://sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_FETCHED, _IGNORED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"], ["onnx/*", "openvino/*"]
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1 << 11, 1 << 14
# A Chinese or Japanese character, or else a word.
_UNIT = regex.compile(
    r"([\p{Han}\p{Hiragana}\p{Katakana}])|[[\p{L}\p{M}]--\p{Han}--\p{Hiragana}--\p{Katakana}]+", regex.V1
)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_MAX_UNREADABLE, _NOTABLE_UNREADABLE = 0.45, 0.1  # Shares of the text.


class Teacher:
    """It reads ids rather than text, so that a piece such as `##ing` can be shown alone."""

    def __init__(self, teaching: Teaching, threads: int | None = None) -> None:
        assert teaching.teacher is not None
        name = os.fspath(teaching.teacher)
        self.name, self.device = hub.as_typed(name) if hub.is_address(name) else name, choose_device(teaching.device)
        self._threads = threads or torch.get_num_threads()
        self._model = model = _load(self.name, self.device)
        self._is_static = hasattr(model[0], "embedding")
        library = getattr(model.tokenizer, "backend_tokenizer", model.tokenizer)
        if not hasattr(library, "to_str") or not (self._is_static or hasattr(model[0], "auto_model")):
            raise InputError(f"{self.name} cannot teach: it does not start with one table of word pieces.")
        table = model[0].embedding if self._is_static else model[0].auto_model.get_input_embeddings()
        self.tokenizer = PieceTokenizer(library.to_str().encode(), len(table.weight))
        self.inputs: Tensor = table.weight.detach()[: library.get_vocab_size()].float().cpu()
        self.dim: int = model.get_embedding_dimension()
        prompts = [model.prompts.get(name) for name in (model.default_prompt_name, "document", "passage", "corpus")]
        prompt = next(filter(None, prompts), "") if teaching.teacher_prompt is None else teaching.teacher_prompt
        self._frame(prompt)
        self.extra = len(self._before) + len(self._after)  # Special tokens, and the prompt's.
        self.room = int(min(model.max_seq_length or 512, 1 << 20)) - self.extra
        if self.room < 1:
            raise InputError(f"The prompt leaves no room for text. Shorten {option_name('teacher_prompt')}.")

    def _frame(self, prompt: str) -> None:
        """Learn from a probe what the model puts around a text."""
        if not self._is_static and self._model.tokenizer.pad_token is None:  # Nothing is padded, but it must have one.
            self._model.tokenizer.pad_token = self.tokenizer.library.id_to_token(0)
        features = self._model.preprocess(["a"], prompt=prompt or None)
        ids, own = features["input_ids"].flatten().tolist(), self.tokenizer(["a"])[0]
        special = [] if self._is_static else self.tokenizer.library.encode("a").special_tokens_mask
        end = len(ids) - (special[::-1].index(0) if 0 in special else 0)
        self._before, self._after = np.array(ids[: end - len(own)], np.int32), np.array(ids[end:], np.int32)
        self._features = {name: value for name, value in features.items() if name == "prompt_length"}

    def cost(self, texts: Sequence[Ids]) -> list[int]:
        """Count the tokens that the model would read for each text."""
        return [len(ids) + self.extra for ids in texts]

    def __call__(self, texts: Sequence[Ids], meter: Meter) -> Tensor:
        """Return unit vectors. The texts of a batch have one length, so nothing is padded."""
        lengths, out = np.array(self.cost(texts), int), torch.zeros(len(texts), self.dim)
        is_cpu, batches = self.device.type == "cpu", []
        for length in np.unique(lengths).tolist():
            rows, tokens = np.flatnonzero(lengths == length), _CPU_BATCH_TOKENS if is_cpu else _GPU_BATCH_TOKENS
            batches += [rows[batch] for batch in slices(len(rows), max(tokens // length, 1))]

        def encode(rows: Indices) -> int:
            out[rows] = self._encode([texts[row] for row in rows])
            return int(lengths[rows].sum())

        # A batch for each core is quicker than PyTorch's own threads, which also spin while they wait for each other.
        threads = min(self._threads, usable_cores()) if is_cpu else 1
        with threads_for(0), running([encode] * threads, batches) as results:
            for tokens in results:
                meter.done += tokens
                meter.report(1, np.nan, epoch_done=False)
        if not out.isfinite().all():
            raise InputError(f"{self.name} gives vectors that hold nan or inf. Fetch it again, or choose another.")
        return torch.nn.functional.normalize(out)

    @torch.no_grad()
    def _encode(self, texts: list[Ids]) -> Tensor:
        framed = np.array([np.concatenate([self._before, ids, self._after]) for ids in texts])
        ids = torch.as_tensor(framed, dtype=torch.int64, device=self.device)
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids), **self._features}
        if self._is_static:
            features = {"input_ids": ids.flatten(), "offsets": torch.arange(len(ids)).to(ids) * ids.shape[1]}
        vectors: Tensor = self._model(features)["sentence_embedding"]
        return vectors.float().cpu()

    def check_script(self, text: str) -> None:
        """Refuse a text that the model lacks the characters for, or can only spell out letter by letter."""
        units = [(match[0], 2 if match[1] else len(match[0])) for match in _UNIT.finditer(text)]
        unreadable = [
            (unit, size)
            for (unit, size), ids in zip(units, self.tokenizer([unit for unit, _ in units]), strict=True)
            if self.tokenizer.unknown in ids
            or (_OTHER_SCRIPT.match(unit) and len(ids) > 2 and len(ids) > 0.7 * len(unit))
        ]
        share = sum(size for _, size in unreadable) / max(sum(size for _, size in units), 1)
        if share > _NOTABLE_UNREADABLE:
            message = f"{self.name} cannot read {share:.0%} of this text, such as {unreadable[0][0][:30]!r}."
            message += f" Choose a multilingual teacher, such as {MULTILINGUAL}."
            if share > _MAX_UNREADABLE:
                raise InputError(message)
            warn(message)


def _load(name: str, device: torch.device) -> Any:
    from sentence_transformers import SentenceTransformer

    folder = _folder(name)
    with _quiet():
        try:
            _check_weights(name, folder)
            options = {"trust_remote_code": False, "local_files_only": True, "model_kwargs": {"use_safetensors": True}}
            model = SentenceTransformer(str(folder), device=str(device), **options)
        except InputError:
            raise
        except Exception as error:  # The libraries raise every kind for a folder that they cannot use.
            reason = (
                "it needs code of its own, which is never run"
                if "trust_remote_code" in str(error)
                else repr(error)[:300]
            )
            raise InputError(f"{name} cannot be loaded as a sentence encoder: {reason}") from None
    return model.to(torch.bfloat16 if has_fast_bfloat16(device) else torch.float32).eval()


def _folder(name: str) -> Path:
    if hub.is_address(name):
        repository, inside = hub.locate(name)
        if not (folder := repository.fetch_all(inside, _FETCHED, _IGNORED)).is_dir():
            raise MissingFileError(f"{name}: the repository has no model there. A teacher is a folder, not a file.")
        return folder
    folder = Path(name).expanduser()
    if not (name and folder.is_dir()):
        raise MissingFileError(f"{name!r}: no such folder. A teacher is a model's folder, or hf://owner/repo.")
    return folder


def _check_weights(name: str, folder: Path) -> None:
    """sentence-transformers would fall back on a pickle for a module that has no safetensors file."""
    modules = read_json(folder / "modules.json") if (folder / "modules.json").is_file() else [{"path": ""}]
    folders = [folder / module["path"] for module in modules]
    folders += [inner for one in folders if one != folder for inner in one.glob("**/")]
    for one in folders:
        if not any(one.glob("model*.safetensors")) and (one == folders[0] or any(one.glob("*.bin"))):
            weights = Path(os.path.relpath(one, folder), "model.safetensors").as_posix()
            raise InputError(f"{name} lacks {weights}. Other weights could run code.")


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep the libraries' progress bars and notes off the terminal, for a while."""
    from transformers.utils import logging as theirs

    had_bars, logger = theirs.is_progress_bar_enabled(), logging.getLogger("sentence_transformers")
    level = logger.level
    theirs.disable_progress_bar()
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
        if had_bars:
            theirs.enable_progress_bar()
