"""The flags for opening word vectors, given to a command all at once."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Option

from wordfield.base.decoding import Decoding
from wordfield.cli import options
from wordfield.cli.flags import Decorator, flag, in_place_of

if TYPE_CHECKING:
    from wordfield.loading import Model
    from wordfield.vectors.vectors import Vectors

_Limit = Annotated[int | None, Option(metavar="N", help="Read only the first N vectors.")]
_Member = Annotated[str | None, Option(metavar="NAME", help="The file to read in a zip that holds several.")]
_Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the vectors' words.")]


class Opening(NamedTuple):
    """The name of the flag for the encoding, and all the flags as the keywords of the command's Python twin."""

    option: str
    keywords: dict[str, Any]

    @property
    def decoding(self) -> Decoding:
        """How the file's words become text."""
        return Decoding(self.keywords[self.option], self.keywords[f"{self.option}_errors"], self.option)

    def model(self, path: str) -> "Model":
        """Open whichever kind of model a file holds."""
        from wordfield.loading import open_model

        return open_model(path, self.keywords["limit"], self.keywords["member"], self.decoding)

    def vectors(self, path: str) -> "Vectors":
        """Open the word vectors of any kind of model."""
        from wordfield.loading import vectors_of

        return vectors_of(self.model(path))


def opens_vectors(beside_text: bool = False) -> Decorator:
    """Give a command its `opening`. In one that also reads text, `--encoding` is the text's."""
    option = "vectors_encoding" if beside_text else "encoding"
    flags = [
        flag("limit", _Limit),
        flag("member", _Member),
        flag(option, _Encoding, Decoding.encoding),
        flag(f"{option}_errors", options.EncodingErrors, Decoding.errors),
    ]
    return in_place_of("opening", flags, partial(Opening, option))
