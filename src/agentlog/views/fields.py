"""A step's fields by name: what `search` filters on, `stats` groups by and `export` writes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.comparison.contents import said_in_reply, whole
from agentlog.analysis.errors import core_error, failure_identity, leading_frame
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Git
from agentlog.views.cost import cost_of, tokens, tokens_in, tokens_out
from agentlog.views.listing import Row, timestamp
from agentlog.wire.loose import parsed

MAX_FLAT_KEYS = 30
MAX_FLAT_DEPTH = 3

_LOGGED = ("log", "vars", "error")
_INT_LIMIT = 2**63


def _git(step: Step, recording: Recording | None) -> Git:
    return step.session.info.git or (recording.session.info.git if recording else None) or Git()


def _failure(step: Step) -> str | None:
    """Equal for failures of one identity."""
    if step.failure is None:
        return None
    kind, file, function, code, pattern, *within = failure_identity(step.failure.error)
    inner = (" ".join(each.split()) for each in within)
    return " | ".join(
        filter(None, (f"{kind}: {pattern}" if pattern else kind, f"{file} {function}".strip(), code, *inner))
    )


def _failed_at(step: Step) -> str | None:
    frame = leading_frame(step.failure.error) if step.failure else None
    return f"{frame.file}:{frame.line} {frame.function}" if frame else None


def _named(tag: str) -> Callable[[Step, Recording | None], str | None]:
    return lambda step, _: step.name if step.tag == tag else None


# In the order of an export's columns.
BUILT_IN: dict[str, Callable[[Step, Recording | None], Any]] = {
    "session": lambda step, _: step.session.info.id,
    "step": lambda step, _: step.number,
    "tag": lambda step, _: step.tag,
    "name": lambda step, _: step.name,
    "status": lambda step, _: step.status,
    "timestamp": lambda step, _: timestamp(step.started),
    "ms": lambda step, _: step.ms,
    "parent": lambda step, _: step.parent.number if step.parent else None,
    "within": lambda step, _: step.parent.name if step.parent else None,
    "agent": lambda step, _: step.session.info.agent,
    "task": lambda step, _: step.session.info.task,
    "commit": lambda step, recording: _git(step, recording).commit,
    "branch": lambda step, recording: _git(step, recording).branch,
    "tool": _named("tool"),
    "model": _named("llm"),
    "msg": _named("log"),
    "tokens_in": lambda step, _: tokens_in(step),
    "tokens_out": lambda step, _: tokens_out(step),
    "tokens": lambda step, _: tokens(step),
    "cost_usd": lambda step, _: cost_of(step).usd,
    "unpriced": lambda step, _: cost_of(step).unpriced,
    "prompt": lambda step, _: "\n".join(exchanges.new_input(step)) or None,
    "response": lambda step, _: said_in_reply(step),
    "finish": lambda step, _: step.answer.finish[0] if step.answer and step.answer.finish else None,
    "result": lambda step, _: whole(step.result) if step.result else None,
    "stdout": lambda step, _: step.printed.get("stdout"),
    "stderr": lambda step, _: step.printed.get("stderr"),
    "err": lambda step, _: core_error(step.failure.error).type if step.failure else None,
    "err_msg": lambda step, _: core_error(step.failure.error).message if step.failure else None,
    "err_at": lambda step, _: _failed_at(step),
    "failure": lambda step, _: _failure(step),
    "trace_id": lambda step, _: step.first.trace,
    "span_id": lambda step, _: step.first.span,
}
ALIASES = {
    "git": "commit",
    "git_commit": "commit",
    "git.commit": "commit",
    "error": "err",
    "cost": "cost_usd",
}


def export_row(step: Step, recording: Recording | None = None, *, priced: bool = True) -> Row:
    """One flat row. Without `priced` the cost is None, and the price list is not loaded.

    Every row has the built-in columns. A logged field goes by its own name unless that is taken;
    a call's arguments are `args.NAME`.
    """
    row = {
        name: read(step, recording) if priced or name not in ("cost_usd", "unpriced") else None
        for name, read in BUILT_IN.items()
    }
    if step.parent and step.parent.session is not step.session:
        row["parent_session"] = step.parent.session.info.id
    if type(row["result"]) is dict:
        row.update(_flat("result", row["result"]))
    for name, value in step.args.items():
        is_bare = step.tag in _LOGGED and name not in row
        row.update(_flat(name if is_bare else f"args.{name}", whole(value)))
    for name, data in step.fields.items():
        row.update(_flat(f"fields.{name}" if name in row else name, data))
    return {name: _loadable(data) for name, data in row.items()}


def values_of(field: str, step: Step, recording: Recording) -> list[Any]:
    """All that the name stands for on this step, a built-in field before a logged one; [] if it has none."""
    path = path_of(field)
    head, _, rest = ALIASES.get(path, path).partition(".")
    found: list[Any] = []
    if head in BUILT_IN:
        data = BUILT_IN[head](step, recording)
        if data is not None or (head == "result" and step.result):
            found += _descend(data, rest)
    for group, named in (("args", step.args), ("fields", step.fields)):
        for way in (path, rest) if head == group else (path,):
            for name, below in _keys_along(way, named):
                found += _descend(whole(named[name]) if group == "args" else named[name], below)
    return found


def path_of(field: str) -> str:
    return field.replace("[", ".").replace("]", "")


def is_built_in(field: str) -> bool:
    return ALIASES.get(field, field) in BUILT_IN


def names_in(step: Step) -> Iterator[str]:
    """The fields that it has beyond the built-in ones."""
    named = {name: whole(value) for name, value in step.args.items()} | step.fields
    if step.result:
        named["result"] = whole(step.result)
    for name, data in named.items():
        yield name
        yield from (flat for flat, _ in _flat(name, data))


def _keys_along(path: str, named: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """A key may have dots of its own, as `http.method` does."""
    parts = path.split(".")
    for length in range(1, len(parts) + 1):
        if (key := ".".join(parts[:length])) in named:
            yield key, ".".join(parts[length:])


def _descend(data: Any, path: str) -> list[Any]:
    if not path:
        return [data]
    if type(data) is str and data.lstrip().startswith(("{", "[")):
        data = parsed(data)
    if type(data) is dict:
        return [found for key, below in _keys_along(path, data) for found in _descend(data[key], below)]
    if type(data) is not list:
        return []
    index, _, below = path.partition(".")
    if index.isdecimal():
        return _descend(data[int(index)], below) if int(index) < len(data) else []
    return [found for item in data for found in _descend(item, path)]


def _flat(name: str, data: Any, depth: int = MAX_FLAT_DEPTH) -> Iterator[tuple[str, Any]]:
    """A large dict is a table keyed by data, and would make a column of each key."""
    if type(data) is dict and 0 < len(data) <= MAX_FLAT_KEYS and depth:
        for key, item in data.items():
            yield from _flat(f"{name}.{key}", item, depth - 1)
    else:
        yield name, data


def _loadable(data: Any) -> Any:
    """pandas refuses a whole file for one integer past 64 bits."""
    if type(data) is dict:
        return {key: _loadable(item) for key, item in data.items()}
    if type(data) is list:
        return [_loadable(item) for item in data]
    return str(data) if type(data) is int and not -_INT_LIMIT <= data < _INT_LIMIT else data
