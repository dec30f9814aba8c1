"""Figures for NumPy arrays, pandas tables and torch tensors, from a bounded sample."""

import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

from agentlog.values.kinds import Descriptor, fields, kind_of, slot

_SAMPLE = 100_000
_WHOLE = 12
_PREVIEW = 3
_COLUMNS = 30
_SEARCHED_COLUMNS = 200
_PREVIEWED_COLUMNS = 4
_TWICE_COLUMNS = 5
_LEAST_KEYS, _MOST_KEYS = 10, 10_000

Summary = tuple[Descriptor, dict[str, Any]]
"""Sizes, and content that is still to be redacted."""


def short_number(number: Any) -> Any:
    return float(f"{number:.6g}") if type(number) is float else number


def _stride(size: int, sample: int = _SAMPLE) -> int:
    # Odd, so that it does not keep to one column of an even width.
    return 1 if size <= sample else size // sample + 1 | 1


def _figures(array: Any, sample: int = _SAMPLE) -> dict[str, Any]:
    numpy = sys.modules["numpy"]
    code = array.dtype.kind
    if not array.size or code not in "biufOU" or array.itemsize > 4096:
        return {}
    whole = array.size <= _WHOLE
    first = array.flat[: _WHOLE if whole else _PREVIEW].tolist()
    first = [short_number(item) for item in first] if array.itemsize < 8 or not whole else first
    found: dict[str, Any] = {"v" if whole else "preview": first}
    if code in "iuf":
        step = _stride(array.size, sample)
        seen = array.flat[::step]
        if step > 1:
            found["sampled"] = seen.size
        if code == "f":
            missing = numpy.isnan(seen)
            if missing.any():
                found["nan"], seen = int(missing.sum()), seen[~missing]
        if seen.size and not whole:
            found["range"] = [short_number(seen.min().item()), short_number(seen.max().item())]
    return found


def summarize_array(value: Any) -> Summary:
    array = sys.modules["numpy"].asarray(value)  # A view without the subclass.
    return {"sh": str(array.shape), "dt": str(array.dtype)[:60]}, _figures(array)


def summarize_table(value: Any) -> Summary:
    # The public accessors build objects of the subclass, and so run its code.
    manager = fields(value)["_mgr"]
    shape = tuple(len(axis) for axis in reversed(manager.axes))
    if len(shape) == 1:
        column = manager.blocks[0].values
        return {"sh": str(shape), "dt": _dtype(column)}, _column(column, _SAMPLE)
    labels = manager.axes[0][:_COLUMNS].tolist()
    columns = _first_columns(manager, len(labels))
    dtypes = [_dtype(columns[place]) if place in columns else "?" for place in range(len(labels))]
    found: dict[str, Any] = {"k": labels}
    previews: dict[object, Any] = {}
    for place, column in sorted(columns.items()):
        figures = _column(column, _SAMPLE // 10)
        label = labels[place] if type(labels[place]) is str else place
        if "sampled" in figures:
            found["sampled"] = figures["sampled"]
        for key in ("nan", "range", "v"):
            if key in figures:
                found.setdefault(key, {})[label] = figures[key]
        if "preview" in figures and "range" not in figures and len(previews) < _PREVIEWED_COLUMNS:
            previews[label] = figures["preview"]
    if previews:
        found["preview"] = previews
    if rows := _rows_with_one_key(columns.get(0)):
        shown = [place for place in sorted(columns)[:_TWICE_COLUMNS] if _is_pandas_or_numpy(columns[place])]
        found["twice"] = {labels[place]: [columns[place][row] for row in rows] for place in shown}
    return {"sh": str(shape), "dt": dtypes[0] if len(set(dtypes)) == 1 else ",".join(dtypes)}, found


def _first_columns(manager: Any, count: int) -> dict[int, Any]:
    columns = {}
    for block in manager.blocks[:1000]:
        for row, place in enumerate(block.mgr_locs.as_array[:count].tolist()):
            if place < count:
                columns[place] = block.values[row] if block.values.ndim == 2 else block.values
    return columns


def first_cells(table: Any, is_wanted: Callable[[str], object], rows: int) -> Iterator[tuple[str, list[Any]]]:
    """Of each column of a DataFrame whose label is wanted."""
    manager = fields(table)["_mgr"]
    labels = manager.axes[0][:_SEARCHED_COLUMNS].tolist() if len(manager.axes) == 2 else []
    wanted = {place for place, label in enumerate(labels) if type(label) is str and is_wanted(label)}
    for place, column in _first_columns(manager, len(labels)).items() if wanted else ():
        if place in wanted and _is_pandas_or_numpy(column):
            yield labels[place], list(column[:rows])


def _rows_with_one_key(column: Any) -> tuple[int, int] | None:
    """Two rows that share a first column which is nearly unique, and so would multiply in a join."""
    if column is None or not _is_pandas_or_numpy(column) or not _LEAST_KEYS <= len(column) <= _MOST_KEYS:
        return None
    first: dict[object, int] = {}
    keys = column.tolist()
    if not {str, int}.issuperset(map(type, keys)) or not 0 < len(keys) - len(set(keys)) <= len(keys) // 10:
        return None
    return next((first[key], row) for row, key in enumerate(keys) if first.setdefault(key, row) != row)


def series_labels(value: Any) -> tuple[object, list[object]]:
    """A Series' own name, and the labels of its first items."""
    stored = fields(value)
    return stored.get("_name"), stored["_mgr"].axes[0][:_WHOLE].tolist()


def _is_pandas_or_numpy(column: Any) -> bool:
    return kind_of(column).path.startswith(("pandas", "numpy:"))


def _dtype(column: Any) -> str:
    return str(column.dtype.name)[:30] if _is_pandas_or_numpy(column) else kind_of(column).name


def _column(column: Any, sample: int) -> dict[str, Any]:
    if not _is_pandas_or_numpy(column):
        return {}
    is_array = kind_of(column).family == "array"
    if is_array and column.dtype.kind != "O":
        return _figures(column, sample)
    whole = len(column) <= _WHOLE
    found: dict[str, Any] = {"v" if whole else "preview": list(column[: _WHOLE if whole else _PREVIEW])}
    seen = column[:: _stride(len(column), sample)]
    if len(seen) < len(column):
        found["sampled"] = len(seen)
    if is_array:
        missing = sum(item is None or (type(item) is float and math.isnan(item)) for item in seen)
    else:
        missing = int(seen.isna().sum())
    return {**found, "nan": missing} if missing else found


def summarize_tensor(value: Any) -> Summary:
    torch = sys.modules["torch"]
    base = torch._C.TensorBase
    with torch._C.DisableTorchFunction():
        shape, device = tuple(slot(base, "shape", value)), slot(base, "device", value)
        sizes = {"sh": str(shape), "dt": str(slot(base, "dtype", value)).removeprefix("torch.")}
        if device.type != "cpu":
            return {**sizes, "device": str(device)}, {}  # Reading it would wait for the device.
        size = math.prod(shape)
        is_plain = kind_of(value).path in ("torch:Tensor", "torch.nn.parameter:Parameter")
        if (
            not is_plain
            or not size
            or value.layout != torch.strided
            or value.is_complex()
            or value.is_quantized
        ):
            return sizes, {}
        tensor, whole = value.detach(), size <= _WHOLE
        first = tensor.take(torch.arange(size if whole else _PREVIEW, device="cpu")).tolist()
        found: dict[str, Any] = {"v" if whole else "preview": [short_number(item) for item in first]}
        seen = tensor.take(torch.arange(0, size, _stride(size, _SAMPLE // 4), device="cpu"))
        if len(seen) < size:
            found["sampled"] = len(seen)
        if missing := int(seen.isnan().sum()):
            found["nan"], seen = missing, seen[~seen.isnan()]
        if len(seen) and not whole:
            found["range"] = [short_number(seen.min().item()), short_number(seen.max().item())]
        return sizes, found
