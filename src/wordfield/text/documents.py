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
        ".html .htm .xhtml .mht .mhtml",
        rb"(?is:(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body|meta)[\s>])",
    ),
    (
        "an image",
        "Leave it out.",
        ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .heic .svg",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|<svg\s",
    ),
    ("XML markup", _CONVERT, ".xml", rb"<\?xml\s"),
    ("a rich text file", _CONVERT, ".rtf", rb"\{\\rtf\d"),
    ("a PostScript file", _CONVERT, ".ps .eps", rb"%!PS"),
    ("an old Office document", "Save it as plain text, CSV or xlsx.", "", rb"\xd0\xcf\x11\xe0"),
    ("a web page's style or script", "Leave it out.", ".css .js", rb"(?!)"),
]


def check_is_text(stream: Stream) -> None:
    """Refuse markup and the usual binary files, by content and then by name. Decoding refuses the rest."""
    head = stream.head()[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    kinds = [kind for kind in _KINDS if re.match(kind[3], head)]
    if kinds := kinds or [kind for kind in _KINDS if stream.suffix in kind[2].split()]:
        raise InputError(f"{stream.name} is {kinds[0][0]}, not plain text. {kinds[0][1]}")
