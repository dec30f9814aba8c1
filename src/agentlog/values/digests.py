"""A digest of a whole value, for comparing values that a snapshot cannot hold.

It is taken after redaction. A hash of the raw value would let anyone who knows the rest of the value test
guesses at a short password in it. So two values that differ only in a secret have the same digest.
"""

import sys
from typing import Any

import msgspec

from agentlog.values.kinds import Kind, fields, kind_of, slot
from agentlog.values.redaction.names import strength
from agentlog.values.tagged import Walk

NUMBER_BYTES_FOR_ONE = 16
"""Numbers need no redaction, so this many bytes of them cost about as much as one of text."""
_LABELS_SEARCHED = 200
_HEX_DIGITS = 32
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_OF_MOMENTS = ("DatetimeTZDtype", "PeriodDtype")
_MISSING = ("NAType", "NaTType")


class _NoDigest(Exception):
    pass


def digest_of(value: object, name: str | None, room: int) -> tuple[str | None, int]:
    """The digest, or None if the value is too large or partly unreadable, and the room that it took."""
    walk = _WholeWalk(room)
    try:
        data = walk.snapshot(value, name)
        found = None if walk.opaque else _hashed(msgspec.json.encode(data))
    except Exception:
        found = None
    return found, room - max(walk.room, 0)


def _hashed(data: Any) -> str:
    import hashlib  # Slow to import, and most programs never get here.

    return hashlib.new("sha256", data).hexdigest()[:_HEX_DIGITS]  # Tests often mock `hashlib.sha256`.


class _WholeWalk(Walk):
    """Also reads plain objects, arrays and tables, and gives up at the first thing that it cannot read."""

    __slots__ = ()

    def give_up(self, kind: Kind) -> dict[str, Any]:
        raise _NoDigest

    def tag(self, tag: str, data: Any, kind: Kind | None = None) -> dict[str, Any]:
        if tag in ("set", "frozenset"):  # Their order differs between processes.
            data = sorted(data, key=msgspec.json.encode)
        return super().tag(tag, data, kind)

    def subclass(self, value: Any, kind: Kind, data: Any) -> Any:
        """With the fields of a text, such as smolagents' `AgentText`."""
        if kind.family == "str" and (stored := fields(value)):
            return self.tag("subclass", [data, self.mapping(list(stored.items()), None)], kind)
        return super().subclass(value, kind, data)

    def other(self, value: Any, kind: Kind) -> Any:
        if kind.name in _MISSING and kind.path.startswith("pandas"):
            return self.tag("missing", kind.name)
        if kind.family == "object" and _is_written_in_python(kind) and (stored := fields(value, self.room)):
            return self.tag("object", self.mapping(list(stored.items()), None), kind)
        if kind.path == "numpy:ndarray":
            return self.array(value)
        if kind.family == "table":
            return self.table(value, kind)
        if kind.path in ("torch:Tensor", "torch.nn.parameter:Parameter"):
            with sys.modules["torch"]._C.DisableTorchFunction():
                return self.tag("tensor", self.array(value.detach().numpy()))  # Raises unless on the CPU.
        return super().other(value, kind)

    def array(self, array: Any) -> Any:
        if array.dtype.kind in "biufcmM":
            self.need(size := array.nbytes // NUMBER_BYTES_FOR_ONE)
            self.room -= size
            content = _hashed(array.ravel().view("u1"))
        elif array.dtype.kind in "OUST":
            self.need(array.size * 2)
            items = array.ravel().tolist()
            # In a table of settings, one cell names the secret that another holds.
            if any(type(item) is str and strength(item) for item in items[:_LABELS_SEARCHED]):
                raise _NoDigest
            content = self.snapshot(items, None)
        else:
            raise _NoDigest
        return self.tag("array", [str(array.dtype), array.shape, content])

    def table(self, value: Any, kind: Kind) -> Any:
        """Column by column, since equal tables may group their columns into different blocks."""
        stored = fields(value)
        manager, title = stored["_mgr"], stored.get("_name")
        if type(title) is str and strength(title):
            raise _NoDigest
        axes = [self.column(axis) for axis in manager.axes]
        columns = {}
        for block in manager.blocks:
            if len(axes) == 1 or block.values.ndim == 1:
                columns[int(block.mgr_locs.as_array[0])] = self.column(block.values)
            else:
                for row, place in enumerate(block.mgr_locs.as_array.tolist()):
                    columns[place] = self.column(block.values[row])
        return self.tag("table", [self.snapshot(title, None), axes, sorted(columns.items())], kind)

    def column(self, column: Any) -> Any:
        if not kind_of(column).path.startswith(("pandas", "numpy:")):
            raise _NoDigest
        self.need(len(column) * 8 // NUMBER_BYTES_FOR_ONE)
        # As arrays, these would hold objects that are written in C.
        dtype = kind_of(column.dtype).name
        if dtype in _OF_MOMENTS:
            return [str(column.dtype), self.array(column.asi8)]
        if dtype == "IntervalDtype":
            return [str(column.dtype), self.column(column.left), self.column(column.right)]
        if dtype == "CategoricalDtype" and (
            column.ordered or kind_of(column.categories.dtype).name in (*_OF_MOMENTS, "IntervalDtype")
        ):
            return [self.column(column.categories), self.array(column.codes)]
        return self.array(sys.modules["numpy"].asarray(column))


def _is_written_in_python(kind: Kind) -> bool:
    """A class written in C keeps state that its fields do not show."""
    return all(
        slot(type, "__flags__", cls) & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE
        or slot(type, "__basicsize__", cls) == object.__basicsize__
        or kind.path == "types:SimpleNamespace"
        for cls in slot(type, "__mro__", kind.cls)
    )
