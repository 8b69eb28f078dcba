"""Short vectors for kernels, which the processor works on several lanes at a time.

Numba vectorises only long loops over memory, and sets each up anew. Stencils and narrow bands are
a few numbers wide, and run five to ten times as fast when held in registers. LLVM fits a vector to
the registers that the processor has, well if its length is a power of two. Lanes add, subtract and
multiply with each other and with numbers, in the wider precision of the two. No index is checked,
and none may be negative.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class _Lanes(types.Type):
    def __init__(self, dtype: types.Float, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A definition takes Numba's types, and returns the result's type and how to compute it."""
    return intrinsic(prefer_literal=True)(definition)


@_instruction
def zeros(_: Any, like: Any, count: Any) -> Any:
    """`count` lanes, in an array's precision. Every count must be a constant."""
    result = _Lanes(like.dtype, count.literal_value)
    return result(like, count), lambda context, *_: context.get_constant_null(result)


@_instruction
def load(_: Any, array: Any, index: Any, count: Any) -> Any:
    """The elements that follow one another in memory from a tuple of indices."""
    result = _Lanes(array.dtype, count.literal_value)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, result), align=4)

    return result(array, index, count), build


@_instruction
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    stored = _Lanes(array.dtype, lanes.count)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _converted(context, builder, values[2], lanes, stored)
        builder.store(vector, _address(context, builder, signature, values, stored), align=4)

    return types.none(array, index, lanes), build


@_instruction
def tiled(_: Any, lanes: Any, times: Any) -> Any:
    """As `np.tile`."""
    order = list(range(lanes.count)) * times.literal_value
    return _Lanes(lanes.dtype, len(order))(lanes, times), _picking(order)


@_instruction
def repeated(_: Any, lanes: Any, times: Any) -> Any:
    """As `np.repeat`."""
    order = sorted(list(range(lanes.count)) * times.literal_value)
    return _Lanes(lanes.dtype, len(order))(lanes, times), _picking(order)


@_instruction
def column_sums(_: Any, lanes: Any, columns: Any) -> Any:
    """Of lanes that hold a matrix row by row."""
    count = columns.literal_value

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        firsts = range(0, lanes.count, count)
        rows = [_picked(builder, values[0], range(first, first + count)) for first in firsts]
        while len(rows) > 1:
            rows = [*rows[2:], builder.fadd(*rows[:2])]
        return rows[0]

    return _Lanes(lanes.dtype, count)(lanes, columns), build


@_instruction
def row_sums(_: Any, lanes: Any, rows: Any) -> Any:
    """Of lanes that hold a matrix row by row, with a power of two in each."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while (count := vector.type.count) > rows.literal_value:
            vector = builder.fadd(*(_picked(builder, vector, range(n, count, 2)) for n in (0, 1)))
        return vector

    return _Lanes(lanes.dtype, rows.literal_value)(lanes, rows), build


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: _Lanes) -> Any:
    array_type, index_types = signature.args[:2]
    assert array_type.layout == "C", "Lanes need the elements to follow one another."
    array = context.make_array(array_type)(context, builder, values[0])
    pairs = zip(cgutils.unpack_tuple(builder, values[1]), index_types, strict=True)
    indices = [context.cast(builder, each, kind, types.intp) for each, kind in pairs]
    element = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(element, context.get_value_type(lanes).as_pointer())


def _picked(builder: Any, vector: Any, order: range | list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))
    return builder.shuffle_vector(vector, vector, mask)


def _picking(order: list[int]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: _picked(builder, values[0], order)


def _converted(context: Any, builder: Any, value: Any, given: Any, wanted: _Lanes) -> Any:
    kind = context.get_value_type(wanted)
    if not isinstance(given, _Lanes):
        number = context.cast(builder, value, given, wanted.dtype)
        first = builder.insert_element(ir.Constant(kind, None), number, ir.IntType(32)(0))
        return _picked(builder, first, [0] * wanted.count)
    is_wider = wanted.dtype.bitwidth > given.dtype.bitwidth
    return (builder.fpext if is_wider else builder.fptrunc)(value, kind)


def _result_type(left: Any, right: Any) -> _Lanes | None:
    counts = {each.count for each in (left, right) if isinstance(each, _Lanes)}
    if len(counts) != 1:
        return None
    is_double = types.float64 in (getattr(each, "dtype", each) for each in (left, right))
    return _Lanes(types.float64 if is_double else types.float32, *counts)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        operands = (_converted(context, builder, *pair, signature.return_type) for pair in pairs)
        return getattr(builder, instruction)(*operands)

    type_callable(operation)(lambda context: _result_type)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Float), (types.Float, _Lanes)):
        lower_builtin(operation, *kinds)(build)


for _name in ("add", "sub", "mul"):
    _define(getattr(operator, _name), f"f{_name}")
    _define(getattr(operator, f"i{_name}"), f"f{_name}")
