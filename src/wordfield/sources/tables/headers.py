"""Which of a table's first rows, if any, names its columns."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, takewhile, zip_longest
from statistics import median

from wordfield.sources.tables import column_names
from wordfield.sources.tables.cells import AMBIGUOUS, MISSING, are_numbers, is_number, is_vector
from wordfield.sources.tables.table import Hints, count_words, folded

Rows = list[list[str]]

_MAX_TITLE_ROWS = 10
_MAX_NAME_WORDS = 6
_MAX_BARE_WORDS = 3  # Of a header that is neither a usual name nor a question.
_MAX_CHANCE_RUN = 10  # A vector that someone typed may well be 1, 2, 3.
_MANY_ROWS = 5  # In fewer, a row may well differ from all the others by chance.
_FIGURE = re.compile(r"[-+]?[.,]?\d[-+\d.,:/ TZ]*%?")  # A number, a date or a time.
_PROMPT = re.compile(r"\?|[？:：]$")  # A form's header asks for an answer.
# It may do so with no question mark.
_REQUEST = re.compile(r"(?i)(?:please|tell us|describe|what|how|why|any)\b.*\b(?:your?|us|comments?)\b|请.*[您你]|您")
_CODE = re.compile(r"\S*\d\S*")
_DIGIT = re.compile(r"\d")
# With compounds such as `Review Text` and `评论内容`.
_TEXT_NAME = re.compile(rf"(?:{'|'.join(column_names.TEXTS)}|评价)(?:[ _]?(?:text|body|content|文本|正文|内容))?")
_KEY_NAME = re.compile(f"{column_names.KEYS.pattern}|{column_names.ROW_NUMBERS.pattern}")
_SURE_NAMES = {*column_names.TEXTS, "label", "labels"}
_USUAL_NAMES = {
    *_SURE_NAMES,
    *(column_names.LABELS - {"y"}),
    *("sentences", "reviews", "comments", "messages", "tweets", "documents", "feedback", "description", "title"),
    *("story", "note", "notes", "utterance", "response", "query", "headline", "summary", "post", "prompt", "input"),
    *("item", "items"),
}


def find_header(rows: Rows, hints: Hints, has_header: bool | None = None) -> tuple[int, bool]:
    """Return the row where the table starts, and whether that row is a header, unless the user has said so."""
    if has_header is False:
        return 0, False
    widths = Counter(filter(None, map(filled, rows)))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    top = [i for i, row in enumerate(rows) if filled(row)][:_MAX_TITLE_ROWS]
    # A title mostly fills fewer cells than the rows do, but pandas leaves the first header cell empty too.
    whole = [i for i in top if filled(rows[i]) + (not rows[i][0].strip()) >= usual]
    # Below the first row, a match that other rows repeat is a label's value, and no header.
    named = [i for i in top if hints.count_in(rows[i]) and (i in whole[:1] or not _is_repeated(rows, i))]
    start = 0
    if hints.of_numbers:
        titles = list(takewhile(lambda i: _is_above_numbers(rows[i], rows[i + 1 :]), top))
        start = next((i for i in top if i not in titles), 0)
        headers = [i for i in titles[-1:] if filled(rows[i]) + 1 >= filled(rows[start])]
    elif hints.usual:
        headers = _above_list(rows, top, hints.usual)
    else:
        headers = _among_wide_rows(rows, whole) if usual > 1 else _in_one_column(rows, top, hints)
        if top and (extra := count_extra_headers(rows[top[0] :])) and (extra > 1 or not headers):
            headers = top[:1]
        elif has_header and usual == 1:
            headers += [i for i in reversed(top[:4]) if _may_follow_title(rows, top, i)]
    headers = sorted(named, key=lambda i: (-hints.count_in(rows[i]), i not in whole)) or headers
    return (headers[0], True) if headers else (whole[0], True) if has_header and whole else (start, False)


def _is_above_numbers(row: list[str], below: Rows) -> bool:
    """Whether a row is a title, or names the dimensions, or numbers them as pandas does."""
    numbers = [cell.strip() for cell in row if is_number(cell)]
    is_run = numbers in (list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    if not is_run or any(map(is_vector, row)):
        return False
    names = [folded(cell) for cell in row if not is_number(cell)]
    if not numbers or len(numbers) > _MAX_CHANCE_RUN or (names and all(map(_KEY_NAME.fullmatch, names))):
        return True
    values = [cell for other in below for cell, own in zip(other[::-1], row[::-1], strict=False) if is_number(own)]
    return numbers[:2] == ["0", "1"] and 2 * sum("." in cell or "," in cell for cell in values) > len(values)


def _above_list(rows: Rows, top: list[int], usual: re.Pattern[str]) -> list[int]:
    """Return the rows that may be the header of a list, likeliest first. It has a usual name, or numbers below it."""
    scores = {}
    for i in top:
        row, below = rows[i], [other for other in rows[i + 1 :] if filled(other) and other != rows[i]]
        if not below or row in rows[:i] or len(row) < filled(below[0]) or filled(row) + 1 < filled(below[0]):
            continue
        columns = enumerate(zip_longest(row, *below, fillvalue=""))
        over_numbers = [cell for j, (cell, *cells) in columns if (cell.strip() or not j) and are_numbers(cells)]
        is_heading = bool(over_numbers) and not is_number(over_numbers[0])
        # A name that comes again is a category, and one beside a count is an entry.
        own = [cell for j, cell in enumerate(row) if sum(other[j : j + 1] == [cell] for other in below) < 2]
        names = sum(bool(usual.fullmatch(folded(cell))) for cell in own) * (is_heading or not over_numbers)
        is_unlike = names or is_heading or (is_numbering(row) and is_header(row, below))
        is_above_all_numbers = is_heading and len(row) > 1 and not any(map(is_number, chain(*rows[:i])))
        if names > 1 or is_above_all_numbers or (is_unlike and _is_below_titles(rows, i)):
            scores[i] = names, i
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _is_below_titles(rows: Rows, i: int) -> bool:
    """Whether the rows above are narrower, or comments, or end in the only gap near this one."""
    if all(filled(row) < filled(rows[i]) or re.match(r"# |##|.*:\s*$", row[0]) for row in rows[:i]):
        return True
    return not filled(rows[i - 1]) and all(map(filled, rows[i + 1 : i + _MAX_TITLE_ROWS][:-1]))


def _among_wide_rows(rows: Rows, whole: list[int]) -> list[int]:
    """Return the rows that may be the header, likeliest first. Below a wide title, it needs a usual name."""
    headers = [i for i in whole[:1] if is_header(rows[i], rows[i + 1 :])]
    usual = {i: len(_USUAL_NAMES.intersection(map(folded, rows[i]))) for i in whole}
    early = takewhile(lambda i: not _is_repeated(rows, i), whole)
    headers += [i for i in early if usual[i] and _evidence(rows[i], rows[i + 1 :]) > 2]
    return sorted(headers, key=lambda i: -usual[i])


def _in_one_column(rows: Rows, top: list[int], hints: Hints) -> list[int]:
    """Return the rows that are surely the header. Here titles look like rows, so only a gap or comments show them."""
    known = [i for i in top if is_header(rows[i], None) and (_is_below_titles(rows, i) or filled(rows[i]) > 1)]
    return known[:1] or [i for i in top if _may_follow_title(rows, top, i) and _is_name(rows[i], rows[i + 1 :], hints)]


def _may_follow_title(rows: Rows, top: list[int], i: int) -> bool:
    """Whether a row is the first below any titles. A blank row ends one only below several words, in a long table."""
    has_title = len(top) == _MAX_TITLE_ROWS and count_words(rows[top[0]][0]) > 1
    return i in top[: 4 if has_title else 1] and _is_below_titles(rows, i)


def _is_name(row: list[str], below: Rows, hints: Hints) -> bool:
    """Whether a lone cell is a usual name, or is written as only a name would be above such values."""
    cell, values = "".join(row).strip(), [value for other in below if (value := "".join(other).strip())]
    if folded(cell) in _USUAL_NAMES | hints.names or column_names.KEYS.fullmatch(folded(cell)) or lists_items(cell):
        return bool(values) and values.count(cell) < 2
    if not values or cell in values:
        return False
    if cell == "0" or re.fullmatch(r"[A-Za-z]+(_[A-Za-z\d]+)+", cell):  # As pandas and programmers name columns.
        return 2 * sum(count_words(value) > 1 for value in values) > len(values)
    is_unlike = cell.islower() and not any(value[0].islower() for value in values)
    return cell.isalpha() and count_words(cell) <= 2 and (is_unlike or all(map(_CODE.fullmatch, values)))


def lists_items(line: str) -> bool:
    """Whether a line is a header such as `item1,item2,item3`, above a basket in each row."""
    return re.fullmatch(r"(?i)(?:\W*(?:item|product)[ _]?\d+){2,}\W*", line) is not None


def doubtful_header(rows: Rows) -> int | None:
    """Return a row near the top of one column that could as well be its header as a text."""
    top = [i for i, row in enumerate(rows) if filled(row)][:_MAX_TITLE_ROWS]
    for i in top:
        cell, values = "".join(rows[i]).strip(), [value for row in rows[i + 1 :] if (value := "".join(row).strip())]
        if values and cell not in values and is_header([cell], None):
            return i
        is_first = i == top[0] or _may_follow_title(rows, top, i)
        for looks_like_header in (_is_short, _PROMPT.search, _REQUEST.match) if is_first else ():
            if looks_like_header(cell) and 2 * sum(map(bool, map(looks_like_header, values))) < len(values) - 1:
                return i
    return None


def _is_short(cell: str) -> bool:
    return count_words(cell) <= _MAX_BARE_WORDS and not cell.endswith((*".!。！",)) and not re.search("[,，;|\t]", cell)


def count_extra_headers(rows: Rows) -> int:
    """Count the rows that only describe the columns named in the first, as a survey's export has them."""
    for i, row in enumerate(rows[1:3], 1):
        if any(cell.startswith('{"ImportId"') for cell in row):  # Qualtrics
            return i
    columns = zip(*filter(filled, rows[:50]), strict=False) if len(rows) > _MANY_ROWS + 1 else ()
    above_figures = [cells[:2] for cells in columns if all(map(_FIGURE.fullmatch, cells[2:]))]
    are_words = all(count_words(cell) and cell not in MISSING + AMBIGUOUS for cells in above_figures for cell in cells)
    return int(are_words and len({second for _, second in above_figures}) > 1)


def _is_repeated(rows: Rows, i: int) -> bool:
    """Whether a cell of this row comes again in its column, other than in the header of a joined file."""
    others = (other for other in rows[i + 1 :] if other != rows[i])
    return any(cell == own and own.strip() for other in others for cell, own in zip(other, rows[i], strict=False))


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
    """Score a row as a header: the sum of its columns' positive votes, plus the lowest negative one."""
    votes = []
    for index, cell in enumerate(map(str.strip, row)):
        values = [other[index].strip() for other in below if index < len(other)]
        values = [value for value in values if value and value not in MISSING + AMBIGUOUS]
        if cell in MISSING + AMBIGUOUS or folded(cell) in map(folded, values):
            return 0
        if cell and values:
            votes.append(_vote(cell, values))
    return sum(vote for vote in votes if vote > 0) + min([0, *votes])


def _vote(cell: str, values: list[str]) -> float:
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
        return 1 if is_many or is_unlike or min(lengths) > 2 else 0.5
    if _PROMPT.search(cell) and 2 * len(list(filter(_PROMPT.search, values))) < len(values):
        return 0
    return -2 if words > _MAX_NAME_WORDS else -(words > 1 and words >= min(median(lengths), 4))


def lacks_first_name(rows: Rows, hints: Hints) -> bool:
    """Whether each row starts with its number or its word, for which the header has no cell."""
    header, *below = rows
    if {len(row) for row in below} != {len(header) + 1} or not any(row[-1] for row in below):
        return False
    if hints.of_numbers:
        return len(header) > 1 and _is_above_numbers(header, below)
    numbers = {row[0] for row in below if row[0].isdecimal()}
    return len(numbers) == len(below) and not any(map(_FIGURE.fullmatch, header))


def filled(cells: Iterable[str]) -> int:
    """Count the cells that are not blank."""
    return sum(bool(cell.strip()) for cell in cells)
