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
LANES = 16 if "+avx512f" in _FEATURES else 8

Lanes = Any  # In annotations. The values exist only inside compiled code.

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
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


def _as_lanes(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """Pass a register through, and repeat a number in every lane."""
    if numba_type == _lanes:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_VECTOR(None), number, _INT(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Point at matrix[row, column], given as the first three arguments."""
    matrix_type = signature.args[0]
    matrix = context.make_array(matrix_type)(context, builder, arguments[0])
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, matrix_type, matrix, index)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """Repeat a number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_lanes(context, builder, arguments[0], number)

    return _lanes(number), emit


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read matrix[row, column : column + LANES]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return _lanes(matrix, row, column), emit


@intrinsic
def load_eight(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read matrix[row, column : column + 8], repeated to fill the register."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        eight = ir.VectorType(ir.FloatType(), 8)
        address = builder.bitcast(_address(context, builder, signature, arguments), eight.as_pointer())
        values = builder.load(address, align=4, typ=eight)
        return _shuffle(builder, values, values, [i % 8 for i in range(LANES)])

    return _lanes(matrix, row, column), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Write matrix[row, column : column + LANES]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, row, column, values), emit


@intrinsic
def add_to(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Add to matrix[row, column : column + LANES]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        old = builder.load(address, align=4, typ=_VECTOR)
        builder.store(builder.fadd(old, arguments[3], flags=_FUSE), address, align=4)

    return types.void(matrix, row, column, values), emit


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start fetching the cache line of matrix[row, column], to be written soon."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        for_writing, keep_close, is_data = _INT(1), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, for_writing, keep_close, is_data])

    return types.void(matrix, row, column), emit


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

    @intrinsic
    def function(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = zip(arguments, signature.args, strict=True)
            return operation(builder, *(_as_lanes(context, builder, *operand) for operand in operands))

        return _lanes(left, right), emit

    return function


minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
copysign = _lanewise(lambda builder, a, b: _call(builder, f"llvm.copysign.v{LANES}f32", _VECTOR, [a, b]))


def _define_operator(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def typer(_: Any) -> Any:
        return lambda left, right: _lanes if _lanes in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = zip(arguments, signature.args, strict=True)
        left, right = (_as_lanes(context, builder, *operand) for operand in operands)
        return getattr(builder, instruction)(left, right, flags=_FUSE)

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
