"""Which of a table's first rows, if any, names its columns."""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import median

from wordfield.sources.tables.table import DOUBTFUL, LABEL_NAMES, MISSING, TEXT_NAMES, Hints, count_words, folded

Rows = list[list[str]]

_MAX_TITLE_ROWS = 10
_MAX_NAME_WORDS = 6
_MANY_ROWS = 5  # In fewer, a row may well differ from all the others by chance.
_FIGURE = re.compile(r"[-+]?[.,]?\d[-+\d.,:/ TZ]*%?")  # A number, a date or a time.
_DIGIT = re.compile(r"\d")
# With compounds such as `Review Text` and `评论内容`.
_TEXT_NAME = re.compile(rf"(?:{'|'.join(TEXT_NAMES)}|评价)(?:[ _]?(?:text|body|content|文本|正文|内容))?")
_SURE_NAMES = {*TEXT_NAMES, "label", "labels"}
_USUAL_NAMES = {
    *_SURE_NAMES,
    *(LABEL_NAMES - {"y"}),
    *("sentences", "reviews", "comments", "messages", "tweets", "documents", "feedback", "description", "title"),
    *("story", "note", "notes", "utterance", "response", "query", "headline", "summary", "post", "prompt", "input"),
    *("item", "items"),
}


def find_header(rows: Rows, hints: Hints) -> tuple[int, bool]:
    """Return the row where the table starts, and whether that row is a header."""
    widths = Counter(filter(None, map(filled, rows)))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    top = [i for i, row in enumerate(rows) if filled(row)][:_MAX_TITLE_ROWS]
    # A title mostly fills fewer cells than the rows do, but pandas leaves the first header cell empty too.
    whole = [i for i in top if filled(rows[i]) + (not rows[i][0].strip()) >= usual]
    # Further down, a name that others repeat is a label, given in mistake for its column.
    named = [i for i in top if hints.count_in(rows[i]) and (i in whole[:1] or not _is_repeated(rows, i))]
    if named:
        return max(named, key=lambda i: (hints.count_in(rows[i]), i in whole)), True
    headers = _among_wide_rows(rows, whole) if usual > 1 else _in_one_column(rows, top[:1] if hints.is_list else top)
    return (headers[0], True) if headers else (0, False)


def _among_wide_rows(rows: Rows, whole: list[int]) -> list[int]:
    """Return the rows that may be the header, likeliest first. Below a wide title, it needs a usual name."""
    headers = [i for i in whole[:1] if is_header(rows[i], rows[i + 1 :])]
    for i in whole:
        if _is_repeated(rows, i):
            break
        if _usual_names(rows[i]) and _evidence(rows[i], rows[i + 1 :]) > 2:
            headers.append(i)
    return sorted(headers, key=lambda i: -_usual_names(rows[i]))


def _in_one_column(rows: Rows, top: list[int]) -> list[int]:
    """Here titles look like rows, so a header below them needs a known name or a gap above it."""
    return [i for i in top if is_header(rows[i], rows[i + 1 :] if i == top[0] or _is_below_titles(rows, i) else None)]


def _is_below_titles(rows: Rows, i: int) -> bool:
    """Whether a row is the first after some comments, or after a short heading and a long table's only gap."""
    gaps = [j for j, row in enumerate(rows[:-1]) if not filled(row)]
    is_comment = [row[0].startswith(("# ", "##")) for row in rows]  # A hashtag starts none.
    # Below a single word, which may be the header, the gap may be an empty cell.
    is_heading = gaps == [i - 1] and i <= 3 and count_words(rows[0][0]) > 1 and len(rows) > i + _MAX_TITLE_ROWS
    return is_heading or (all(is_comment[:i]) and not any(is_comment[i:]))


def _is_repeated(rows: Rows, i: int) -> bool:
    """Whether a cell of this row comes again in its column, other than in the header of a joined file."""
    others = (other for other in rows[i + 1 :] if other != rows[i])
    return any(cell == own and own.strip() for other in others for cell, own in zip(other, rows[i], strict=False))


def _usual_names(row: list[str]) -> int:
    return len(_USUAL_NAMES.intersection(map(folded, row)))


def is_header(row: list[str], below: Rows | None) -> bool:
    """Whether a row names the columns: it has a usual name for the text, or is unlike the rows below it."""
    are_names = not any(_FIGURE.fullmatch(cell.strip()) or count_words(cell) > _MAX_NAME_WORDS for cell in row)
    if are_names and (named := [index for index, cell in enumerate(row) if _TEXT_NAME.fullmatch(folded(cell))]):
        # Unless it is a label, such as `comment`, that other rows have too.
        own = slice(named[0], named[0] + 1)
        return sum(other[own] == row[own] and other != row for other in below or ()) < 2
    if not below:
        return below is not None and are_names and filled(row) > 1  # An export with no rows.
    if is_numbering(row):
        has_words = (2 * sum(map(bool, map(count_words, cells))) > len(below) for cells in zip(*below, strict=False))
        return not row[0] or any(has_words)
    return _evidence(row, below) >= 1


def is_numbering(row: list[str]) -> bool:
    """Whether a row is 0, 1, 2, as pandas heads columns that have no names."""
    cells = row[not row[0] :]
    return bool(cells) and cells == list(map(str, range(len(cells))))


def _evidence(row: list[str], below: Rows) -> float:
    """Add up what speaks for a header in each column, less the most that any speaks against it."""
    votes = []
    for index, cell in enumerate(map(str.strip, row)):
        values = [other[index].strip() for other in below if index < len(other)]
        values = [value for value in values if value and value not in MISSING + DOUBTFUL]
        if cell in MISSING + DOUBTFUL or folded(cell) in map(folded, values):
            return 0
        if cell and values:
            votes.append(_vote(cell, values, len(row) == 1))
    return sum(vote for vote in votes if vote > 0) + min([0, *votes])


def _vote(cell: str, values: list[str], is_alone: bool) -> float:
    """Tell how much a cell is like the name of these values, up to 2, or like one more of them, down to -2."""
    if _FIGURE.fullmatch(cell):
        return -2
    if folded(cell) in _SURE_NAMES or all(map(_FIGURE.fullmatch, values)):
        return 2
    words, distinct, is_many = count_words(cell), set(values), len(values) >= _MANY_ROWS
    lengths = [count_words(value) for value in values[:20]]
    if 3 * len(distinct) <= len(values):  # Labels. A new one that is written like the rest may only be rare.
        if words > max(map(count_words, distinct)) + 1 or cell[0].isupper() not in {v[0].isupper() for v in distinct}:
            return 2
        if is_many or len(distinct) > 1:
            return 1
    if folded(cell) in _USUAL_NAMES:
        return 1
    is_bare = words <= 1 and cell[-1] not in ".!。！"
    if is_bare and (min(lengths) > 1 or (all(map(_DIGIT.search, values)) and not _DIGIT.search(cell))):
        # Among few rows, one word may be a short text, unless it is written unlike them or has names beside it.
        is_unlike = cell.islower() and not any(value[0].islower() for value in values)
        return 1 if is_many or is_unlike or (not is_alone and min(lengths) > 2) else 0.5
    if _is_prompt(cell) and 2 * sum(map(_is_prompt, values)) < len(values):
        return 0
    return -2 if words > _MAX_NAME_WORDS else -(words > 1 and words >= min(median(lengths), 4))


def _is_prompt(cell: str) -> bool:
    """Whether a cell asks for an answer, as the header of a form does."""
    return "?" in cell or cell.endswith(("？", ":", "："))


def lacks_first_name(header: list[str], below: Rows) -> bool:
    """Whether each row starts with its number, for which the header has no cell, as R's write.table has it."""
    return (
        {len(row) for row in below} == {len(header) + 1}
        and len({row[0] for row in below if row[0].isdecimal()}) == len(below)
        and any(row[-1] for row in below)
        and not any(map(_FIGURE.fullmatch, header))
    )


def filled(cells: Iterable[str]) -> int:
    """Count the cells that are not blank."""
    return sum(bool(cell.strip()) for cell in cells)
