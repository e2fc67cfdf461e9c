"""The parts of an index, as the header and arrays of a native file and back."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.documents.collection import Collection, Strings
from wordfield.documents.encoder import Encoder
from wordfield.documents.parts import Parts
from wordfield.documents.rows import Rows
from wordfield.documents.sparse import Sparse
from wordfield.documents.terms import Terms
from wordfield.formats import native
from wordfield.formats.shapes import check_array, check_range, check_types
from wordfield.sources.options import Layout
from wordfield.vectors import packing
from wordfield.vectors.vectors import Vectors

_ENCODER = "table", "rows", "centre", "axes", "emphasis"


def pack(parts: Parts, info: Mapping[str, Any]) -> tuple[dict[str, Any], native.Arrays]:
    """Put each part's arrays under `part.field`."""
    terms, encoder = parts.terms, parts.encoder
    header = {**info, "layout": asdict(parts.documents.layout), "trained_on": encoder.trained_on}
    arrays = packing.pack_tokenizer(terms.tokenizer) | {"lengths": terms.lengths}
    arrays |= {"stems": native.pack_words(terms.stems), "spellings": native.pack_words(terms.spellings)}
    for number, cells in enumerate(parts.documents.columns.values()):
        arrays |= {f"column{number}.data": cells.data, f"column{number}.offsets": cells.offsets}
    arrays |= {f"postings.{name}": getattr(terms.postings, name) for name in ("offsets", "columns", "values")}
    arrays |= {f"encoder.{name}": getattr(encoder, name) for name in _ENCODER}
    arrays |= {"documents.codes": parts.vectors.codes, "documents.scales": parts.vectors.scales}
    if encoder.pretrained:
        header["vectors"], own = packing.pack(encoder.pretrained)
        arrays |= {f"pretrained.{name}": array for name, array in own.items()}
    return header, arrays


def unpack(header: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Parts:
    """Check every shape and index, since compiled code checks none."""

    def array(name: str, kind: type, *shape: int | None) -> NDArray[Any]:
        check_array(name, arrays[name], kind, *shape)
        return arrays[name]

    def offsets(name: str, rows: int, entries: int) -> NDArray[np.int64]:
        bounds = array(name, np.int64, rows + 1)
        check_range(name, np.diff(bounds, prepend=0, append=entries), 0, entries)
        check_range(name, bounds[0] + entries - bounds[-1], 0, 0)
        return bounds

    count, dim, layout = header["documents"], header["dim"], Layout(**header["layout"])
    check_types("columns", header["columns"], str)
    check_types("numbers", [count, layout.numbered, header["trained_on"], header["settings"]["seed"]], int)
    columns = {}
    for number, name in enumerate(header["columns"]):
        data = array(f"column{number}.data", np.uint8, None)
        columns[name] = Strings(data, offsets(f"column{number}.offsets", count, len(data)))
    if not columns.keys() >= {layout.id_column, *layout.text_columns}:
        raise ValueError("it lacks a column")

    stems, spellings = (native.unpack_words(arrays[name]) for name in ("stems", "spellings"))
    check_range("spellings", len(spellings), len(stems), len(stems))
    holders = array("postings.columns", np.int32, None)
    check_range("postings", np.array([holders.min(), holders.max()]) if len(holders) else holders, 0, count - 1)
    bounds = offsets("postings.offsets", len(stems), len(holders))
    postings = Sparse(bounds, holders, array("postings.values", np.uint16, len(holders)))
    tokenizer = packing.unpack_tokenizer(header, arrays)
    terms = Terms(tokenizer, stems, spellings, postings, array("lengths", np.float32, count))

    own = {name.partition(".")[2]: value for name, value in arrays.items() if name.startswith("pretrained.")}
    pretrained = Vectors(**packing.unpack(header["vectors"], own, None)) if own else None
    table, rows = array("encoder.table", np.floating, None, None), array("encoder.rows", np.int32, len(stems))
    check_range("rows", rows, -1, len(table) - 1)
    width = table.shape[1] + (pretrained.dim if pretrained else 0)
    shapes = {"centre": [width], "axes": [width, dim], "emphasis": [dim]}
    centre, axes, emphasis = (array(f"encoder.{name}", np.float32, *shape) for name, shape in shapes.items())
    encoder = Encoder(table, rows, centre, axes, emphasis, pretrained, header["trained_on"])
    vectors = Rows(array("documents.codes", np.int8, count, dim), array("documents.scales", np.float32, count))
    return Parts(Collection(columns, layout), terms, encoder, vectors, header["settings"])
