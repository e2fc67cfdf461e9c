"""Files that are not text, though they may decode as if they were."""

import re

from wordfield.base.errors import InputError
from wordfield.base.reading import Stream

_CONVERT = "Save its text as a plain text file."
# What it is, the remedy, its suffixes, and how its content starts.
_KINDS = [
    ("a PDF file", _CONVERT, ".pdf", rb"%PDF-\d"),
    (
        "a web page",
        _CONVERT,
        ".html .htm .xhtml .shtml .mht .mhtml .asp .aspx .jsp .php",
        rb"(?is:(?:<!--.*?-->\s*)?<(?:(?:!doctype\s+html|%@|\?php)[\s>]|(?:html|head|body|meta)(?:\s[^<>]*)?>\s*<))",
    ),
    (
        "an image",
        "Leave it out.",
        ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .heic .svg",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|<svg\s",
    ),
    ("XML markup", _CONVERT, ".xml", rb"<\?xml\s|<[\w:]+\s[^<>]*\bxmlns\b"),
    ("SGML markup", _CONVERT, ".sgm .sgml", rb"(?i:<!doctype\s)"),
    ("a notebook", _CONVERT, ".ipynb", rb'\{\s*"cells":\s*\[\s*\{\s*"(?:attachments|cell_type)"'),
    (
        "an email with encoded parts",
        _CONVERT,
        "",
        rb"(?ims:(?=From |[\w-]+: )(?=.*?^mime-version:).*?^content-(?:transfer-encoding: *base64|type: *text/html))",
    ),
    ("a rich text file", _CONVERT, ".rtf", rb"\{\\rtf\d"),
    ("a PostScript file", _CONVERT, ".ps .eps", rb"%!PS"),
    ("an old Office document", "Save it as plain text, CSV or xlsx.", "", rb"\xd0\xcf\x11\xe0"),
    ("a web page's style or script", "Leave it out.", ".css .js", rb"(?!)"),
]
_JUDGED_BYTES = 1 << 15
# Tags that corpora of plain text hold too: the bounds of sentences and articles, and emphasis.
_STRAY_TAGS = {b"s", b"doc", b"a", b"b", b"i", b"u", b"em", b"strong", b"br"}


def check_is_text(stream: Stream) -> None:
    """Refuse markup and the usual binary files, by content and then by name. Decoding refuses the rest."""
    head = stream.head()[:_JUDGED_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    kinds = [kind for kind in _KINDS if re.match(kind[3], head)]
    if kinds := kinds or [kind for kind in _KINDS if stream.suffix in kind[2].split()]:
        raise InputError(f"{stream.name} is {kinds[0][0]}, not plain text. {kinds[0][1]}")
    # A table may hold markup in a column that is never read.
    if (head.startswith(b"<") or stream.suffix == ".txt") and _is_mostly_elements(head):
        raise InputError(f"{stream.name} is HTML or XML markup, not plain text. {_CONVERT}")


def _is_mostly_elements(head: bytes) -> bool:
    """Whether most of the text lies in elements that start a line or follow another tag."""
    names = set(re.findall(rb"</([A-Za-z][\w:-]*)>", head)) - _STRAY_TAGS
    if not names and b'" />' not in head and b'"/>' not in head:
        return False
    closed = b"|".join(sorted(names)) or b"(?!)"
    element = rb'(?ms)(?:^|(?<=>))[ \t]*<(?:(%b)(?:\s[^<>]*)?>(?!\s*</).*?</\1>|\w+\s[^<>]*" ?/>)' % closed
    return 2 * len(re.sub(element, b"", head)) < len(head)
