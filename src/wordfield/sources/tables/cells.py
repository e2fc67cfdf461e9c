"""What a cell holds: text, an id, a list, or a missing value."""

import ast
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from wordfield.base.errors import InputError, counted, listing, option_name, warn

# How exports write a missing value. The ambiguous ones are also real names.
MISSING = "NULL", "\\N", "NaN", "NaT", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#REF!"
AMBIGUOUS = "NA", "N/A", "n/a", "null", "nan", "None"
# As spreadsheets write them in several languages.
TRUE = {"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина"}
FALSE = {"false", "falsch", "faux", "falso", "onwaar", "ложь"}
NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")  # With a decimal point or comma.
POINT_ZERO = r"^(-?\d+)[.,]0$"  # pandas saves whole numbers so in a column where one is missing.
# A spreadsheet runs a cell that starts so. Apostrophes before it count too, so that adding one can be undone.
FORMULA = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"

_MIDNIGHT = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")
_DECIMAL = re.compile(r"-?\d+[.,](?:[1-9]|\d\d+)")
_ITEM = re.compile(r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|([-+]?\d[\d.]*+(?:[eE][-+]?\d+)?)""")
_WRITTEN_LIST = re.compile(rf"(?:\w*\(|c(?=\())?[\[({{]\s*+(?:(?:{_ITEM.pattern})[\s,]*+)*+[\])}}]\)?|set\(\)")
# What stands between the numbers of a vector in one cell, as Python, NumPy, PyTorch or a database writes it.
_BETWEEN = re.compile(r"(?:[\s,;|()\[\]{}]|np\.float\d+|array|tensor|dtype=[\w.]+)+")
# The values beside which an ambiguous one is plausibly real: NA beside EU, and None beside Mild.
_PEERS = {"NA": r"(?!YES$|NO$)[A-Z]{2,5}"} | dict.fromkeys(["None", "N/A", "n/a"], r"\D+")


def as_document(item: Any) -> str | list[str]:
    """Turn a cell into text, or into a list of strings."""
    if isinstance(item, str):
        return item
    if isinstance(item, bytes | Mapping | os.PathLike):
        raise InputError(f"Documents must be strings or lists of tokens, but one is {type(item).__name__}.")
    if isinstance(item, Iterable) and hasattr(item, "tolist"):  # An array or a tensor, which may hold one bare number.
        return as_document(item.tolist())
    if not isinstance(item, Iterable):
        if item is None or (text := str(item)) in ("nan", "<NA>", "NaT"):
            return ""
        return str(int(item)) if isinstance(item, float) and item.is_integer() else text
    parts = item if isinstance(item, list) else list(item)
    try:
        "".join(parts)  # The quick way to learn that all are strings.
    except TypeError:
        if any(isinstance(part, Iterable) and not isinstance(part, str) for part in parts):
            raise InputError(f"A list of tokens holds more than strings and numbers: {repr(parts)[:80]}.") from None
        return list(filter(None, map(as_text, parts)))
    return parts


def as_text(item: Any) -> str:
    """Turn a cell into text, joining the parts of a list."""
    document = item if isinstance(item, str) else as_document(item)
    return document if isinstance(document, str) else " ".join(document)


def written_list(text: str) -> list[str] | None:
    """Return the entries of a list as Python, NumPy, JSON, R, Spark or PostgreSQL writes it, or None for other text."""
    if _WRITTEN_LIST.fullmatch(text):
        with suppress(SyntaxError, ValueError):
            if "\\" in text and text.startswith('["'):  # JSON writes an emoji as two escapes.
                return list(map(str, json.loads(text)))
            unquote = ast.literal_eval if "\\" in text else lambda string: string[1:-1]
            return [number.rstrip(".") or unquote(string) for string, number in _ITEM.findall(text)]
    if re.fullmatch(r"\{[^{}:]*\}", text):
        return [quoted or bare for quoted, bare in re.findall(r'"((?:[^"\\]|\\.)*)"|([^,{}]+)', text)]
    return [part.strip() for part in text[1:-1].split(",")] if re.fullmatch(r"\[[^\[\]]*\]", text) else None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number and nothing else."""
    return NUMBER.fullmatch(cell.strip()) is not None


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether a column holds numbers, and nothing else but missing values."""
    values = {cell.strip() for cell in cells} - {"", *MISSING, *AMBIGUOUS}
    return bool(values) and all(map(is_number, values))


def numbers_in(cell: object) -> list[Any]:
    """Split a cell that holds a vector."""
    return cell if isinstance(cell, list) else list(filter(None, _BETWEEN.split(str(cell))))


def is_vector(cell: object) -> bool:
    """Whether a cell is a list of numbers. Without brackets they must be fractions, since a word may be `10 20`."""
    if isinstance(cell, list):
        return is_number(as_text(cell[:1]))
    if not isinstance(cell, str) or is_number(cell) or len(numbers := numbers_in(cell)) < 2:
        return False
    return is_number(numbers[0]) and is_number(numbers[-1]) and re.search(r"[.\[]", cell) is not None


def are_whole(values: Iterable[str]) -> bool:
    """Whether 101.0 stands for 101 among these values. Beside 101.1, it is a code or a version of its own."""
    return not any(map(_DECIMAL.fullmatch, values))


def without_point(value: str) -> str:
    """Write 101.0 as 101."""
    return re.sub(POINT_ZERO, r"\1", value)


def missing_values(counts: Mapping[str, int], given: Collection[str] | None, place: str) -> list[str]:
    """Return the values that mean a missing cell, in a column of labels or ids that holds each so many times."""
    if given is not None:
        return [value for value in counts if value in given or without_point(value) in given]
    missing = [value for value in MISSING + AMBIGUOUS if value in counts]
    others = counts.keys() - {"", *missing}
    if not (are_numbers(others) or (others and all(value.lower() in TRUE | FALSE for value in others))):
        for value in filter(counts.__contains__, AMBIGUOUS):
            remedy = f"If it means a missing cell, set {option_name('missing', value)}"
            if 2 * sum(re.fullmatch(_PEERS.get(value, ""), other) is not None for other in others) < len(others):
                raise InputError(f"{place} holds {value!r}. {remedy}. To keep it, set {option_name('missing', '')}.")
            warn(f"{place} holds {value!r}, which is kept as a value like the others. {remedy}.")
            missing.remove(value)
    if missing:
        cells = counted(sum(counts[value] for value in missing), "cell")
        warn(f"{place}: took {listing(missing)} as missing in {cells}. To keep them, set {option_name('missing', '')}.")
    return missing


def as_written(cell: object) -> str:
    """Turn a cell of any type into a string: a list as JSON, and a date without a time of midnight."""
    if isinstance(cell, str):
        return cell.removesuffix(" 00:00:00") if _MIDNIGHT.fullmatch(cell) else cell
    if isinstance(cell, Iterable):
        return json.dumps(cell.tolist() if hasattr(cell, "tolist") else cell, ensure_ascii=False, default=str)
    return as_written(as_text(cell))
