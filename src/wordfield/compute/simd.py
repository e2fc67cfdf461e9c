"""`Lanes`: a register of float32 values for Numba kernels, with `+ - * /` and a few functions.

All of it is portable LLVM vector code, which LLVM lowers to AVX-512, AVX2, SSE or NEON.
Nothing is bounds-checked: rows come from `aligned_rows`, which pads them to whole registers.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

CACHE_LINE = 16  # floats
_FEATURES = config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
_LOADS_HALVES = "+f16c" in _FEATURES or "+fp-armv8" in _FEATURES  # Whether `load` can take float16.
LANES = 16 if "+avx512f" in _FEATURES else 8

Lanes = Any  # In annotations. The values exist only inside compiled code.

_BYTE, _INT = ir.IntType(8), ir.IntType(32)
_VECTOR, _EIGHT = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.FloatType(), 8)
_NARROW = {types.uint16: (ir.HalfType(), "fpext"), types.int8: (_BYTE, "sitofp")}
_FUSE = ("contract",)  # Lets LLVM turn a * b + c into one instruction.


def aligned_rows(count: int, dim: int) -> NDArray[np.float32]:
    """Return a zero matrix that starts on a cache line, its rows padded to a multiple of `LANES`."""
    width = -(-dim // LANES) * LANES
    memory = np.zeros(count * width + CACHE_LINE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % CACHE_LINE
    return memory[start : start + count * width].reshape(count, width)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, LANES), picks))


def _on_lanes(operation: Callable[..., Any]) -> Any:
    """Make a code generator for `operation(builder, *registers)`. A number is broadcast to every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        registers = []
        for value, kind in zip(arguments, signature.args, strict=True):
            if kind != _lanes:
                number = context.cast(builder, value, kind, types.float32)
                first = builder.insert_element(_VECTOR(None), number, _INT(0))
                value = _shuffle(builder, first, first, [0] * LANES)
            registers.append(value)
        return operation(builder, *registers)

    return emit


def _at_address(operation: Callable[..., Any], kind: Any = _VECTOR) -> Any:
    """Make a code generator for `operation(builder, address, *rest)`, whose first arguments are matrix, row, column."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
        index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
        pointer = cgutils.get_item_pointer(context, builder, signature.args[0], matrix, index)
        result = operation(builder, builder.bitcast(pointer, kind.as_pointer()), *arguments[3:])
        return None if signature.return_type == types.void else result

    return emit


def _call(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """Repeat a number in every lane."""
    return _lanes(number), _on_lanes(lambda builder, register: register)


def loadable(matrix: NDArray[Any]) -> NDArray[Any]:
    """Return a matrix as `load` takes it. Numba has no float16, so uint16 stands for that."""
    if matrix.dtype == np.float16 and _LOADS_HALVES:
        return np.ascontiguousarray(matrix).view(np.uint16)
    return np.ascontiguousarray(matrix, np.int8 if matrix.dtype == np.int8 else np.float32)


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read matrix[row, column : column + LANES], as float32."""
    element, widen = _NARROW.get(matrix.dtype, (ir.FloatType(), None))
    kind = ir.VectorType(element, LANES)

    def read(builder: Any, at: Any) -> Any:
        values = builder.load(at, align=matrix.dtype.bitwidth // 8, typ=kind)
        return getattr(builder, widen)(values, _VECTOR) if widen else values

    return _lanes(matrix, row, column), _at_address(read, kind)


@intrinsic
def load_eight(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read matrix[row, column : column + 8], repeated to fill the register."""

    def repeat(builder: Any, at: Any) -> Any:
        values = builder.load(at, align=4, typ=_EIGHT)
        return _shuffle(builder, values, values, [i % 8 for i in range(LANES)])

    return _lanes(matrix, row, column), _at_address(repeat, _EIGHT)


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Write matrix[row, column : column + LANES]."""
    return types.void(matrix, row, column, values), _at_address(lambda builder, at, new: builder.store(new, at, 4))


@intrinsic
def add_to(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Add to matrix[row, column : column + LANES]."""

    def add(builder: Any, at: Any, change: Any) -> None:
        builder.store(builder.fadd(builder.load(at, align=4, typ=_VECTOR), change, flags=_FUSE), at, align=4)

    return types.void(matrix, row, column, values), _at_address(add)


def _prefetcher(for_writing: bool) -> Any:
    """Make a function that prefetches the cache line of matrix[row, column]."""
    hints = [_INT(int(for_writing)), _INT(3), _INT(1)]  # With high locality, into the data cache.
    emit = _at_address(lambda builder, at: _call(builder, "llvm.prefetch.p0", ir.VoidType(), [at, *hints]), _BYTE)
    return intrinsic(lambda _, matrix, row, column: (types.void(matrix, row, column), emit))


prefetch = _prefetcher(for_writing=True)
prefetch_to_read = _prefetcher(for_writing=False)  # Other cores keep their copy of the line.


@intrinsic
def sums(_: Any, registers: Any) -> Any:
    """Sum each of a tuple of registers: lane j of the result is the total of register j, the rest 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Each round halves the lanes that a total is spread over and merges registers in pairs,
        # which takes a third of the shuffles of summing them one by one.
        level = cgutils.unpack_tuple(builder, arguments[0])
        span = 1
        while span < LANES:
            own = [i if not i & span else LANES + i for i in range(LANES)]
            across = [i ^ span if not i & span else LANES + (i ^ span) for i in range(LANES)]
            if len(level) % 2:
                level.append(_VECTOR(None))
            level = [
                builder.fadd(_shuffle(builder, a, b, own), _shuffle(builder, a, b, across))
                for a, b in zip(level[::2], level[1::2], strict=True)
            ]
            span *= 2
        return level[0]

    return _lanes(registers), emit


def _lanewise(operation: Callable[[Any, Any, Any], Any]) -> Any:
    """Make a two-argument function whose arguments are registers or numbers."""
    return intrinsic(lambda _, left, right: (_lanes(left, right), _on_lanes(operation)))


minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
copysign = _lanewise(lambda builder, a, b: _call(builder, f"llvm.copysign.v{LANES}f32", _VECTOR, [a, b]))


def _define_operator(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def typer(_: Any) -> Any:
        return lambda left, right: _lanes if _lanes in (left, right) else None

    emit = _on_lanes(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_FUSE))
    for pair in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(symbol, *pair)(emit)


for _symbol, _instruction in (
    (operator.add, "fadd"),
    (operator.iadd, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _define_operator(_symbol, _instruction)
