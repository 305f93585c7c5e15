"""The plain types inside one of Arrow's nested types."""

from collections.abc import Callable, Iterator

import pyarrow as pa


def leaves(kind: pa.DataType) -> Iterator[pa.DataType]:
    kind = getattr(kind, "storage_type", kind)  # of an extension type
    if not pa.types.is_nested(kind):
        yield kind
    for place in range(kind.num_fields):
        yield from leaves(kind.field(place).type)


def with_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """The same shape, with each plain type changed."""

    def changed(field: pa.Field) -> pa.Field:
        return field.with_type(with_leaves(field.type, change))

    if pa.types.is_struct(kind):
        return pa.struct(list(map(changed, kind)))
    if pa.types.is_map(kind):
        return pa.map_(changed(kind.key_field), changed(kind.item_field), kind.keys_sorted)
    if pa.types.is_large_list(kind):
        return pa.large_list(changed(kind.value_field))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(changed(kind.value_field), kind.list_size)
    if pa.types.is_list(kind):
        return pa.list_(changed(kind.value_field))
    return change(kind)


def without_views(field: pa.Field) -> pa.Field:
    """Arrow cannot pick rows from a column of views."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_string_view(kind):
            return pa.large_string()
        return pa.large_binary() if pa.types.is_binary_view(kind) else kind

    return field.with_type(with_leaves(field.type, plain))


def leaf_values(values: pa.Array) -> Iterator[pa.Array]:
    if pa.types.is_struct(values.type):
        for member in values.flatten():
            yield from leaf_values(member)
    elif pa.types.is_nested(values.type):
        yield from leaf_values(values.values)
    else:
        yield values
