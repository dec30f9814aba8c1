"""Recorded calls as a tree of plain data, and as text within a budget."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from agentlog.analysis.calls.call_graph import CallGraph, graphs_of
from agentlog.analysis.investigation import Investigation
from agentlog.journal import lookup
from agentlog.journal.calls import GAP, Call
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording
from agentlog.short_text import clip, compact, counted
from agentlog.terminal import one_line
from agentlog.values import Descriptor
from agentlog.views import tokens
from agentlog.views.brevity import brief_descriptor

Row = dict[str, Any]

_DEEPEST_INDENT = 16
_ROOMS = (120, 40)
_NOTE_TOKENS = 40
_RUNS_AT_EACH_END = (50, 10, 3, 1)


def call_tree(recording: Recording, function: str | None = None) -> Row:
    """`calls` is flat, each call after its caller, since a recursion can be too deep for nested JSON.

    With `function`, only its calls. Raises JournalError if the session has no calls or no such function.
    """
    case = Investigation(recording)
    graphs = _graphs(case)
    chosen = _calls_of(graphs, function) if function else [(g, call) for g in graphs for call, _ in _walk(g)]
    return {
        "session": graphs[0].session.info.id,
        "total": sum(each.count for graph in graphs for each in graph.functions if not each.is_earlier),
        "notes": [note for graph in graphs for note in graph.notes],
        "suspects": [each.call.id for each in case.suspects if each.call],
        "calls": [_call_data(graph, call) | {"process": graphs.index(graph)} for graph, call in chosen],
    }


def has_function(recording: Recording, name: str) -> bool:
    try:
        return bool(_calls_of(_graphs(Investigation(recording)), name))
    except JournalError:
        return False


def calls_text(recording: Recording, function: str | None, max_tokens: int) -> str:
    case = Investigation(recording)
    graphs = _graphs(case)
    info = graphs[0].session.info
    notes = "".join(f"# {one_line(note)}\n" for graph in graphs for note in graph.notes)
    place = f"{clip(one_line(info.task), 120)} ({info.id})" if info.is_test and info.task else info.id
    if function is None:
        kept = sum(len(graph.calls) for graph in graphs)
        total = sum(each.count for graph in graphs for each in graph.functions)
        heading = f"{notes}# {_recorded(kept, total)} in {place}; lines: agentlog calls {info.id} FUNCTION"
        return _tree_text(graphs, heading, {each.function.name for each in case.suspects}, max_tokens)
    chosen = _calls_of(graphs, function)
    total = sum({id(g.function(call)): g.function(call).count for g, call in chosen}.values())
    count = _recorded(len(chosen), 1 if function.lstrip("#").isdecimal() else total)
    heading = f"{notes}# {count} of {clip(one_line(function), 100)} in {place}"
    telling = {id(each.call) for each in case.suspects}
    return _lines_text(chosen, heading, telling, max_tokens)


def ends_within(heading: str, rows: Sequence[Any], total: int, max_tokens: int, more: str) -> str:
    """As many of the first and the last rows as fit. `total` may count rows that were never kept."""
    left = max_tokens - tokens.estimate(heading) - _NOTE_TOKENS
    kept: dict[int, str] = {}
    for turn in range(len(rows)):
        at = turn // 2 if turn % 2 == 0 else len(rows) - 1 - turn // 2
        line = rows[at] if type(rows[at]) is str else compact(rows[at])
        left -= tokens.estimate(line + "\n") + 1
        if left < 0:
            break
        kept[at] = line
    lines = [kept[at] for at in sorted(kept)]
    if total > len(lines):
        lines.insert((len(lines) + 1) // 2, f"# {total - len(lines)} left out; {more}")
    return "".join(f"{line}\n" for line in (heading, *lines))


def _graphs(case: Investigation) -> list[CallGraph]:
    if graphs := graphs_of(case.recording, case.incident):
        return graphs
    name = case.recording.session.info.id
    raise JournalError(f"no calls are recorded for {name}; record them with: agentlog replay {name} --calls")


def _calls_of(graphs: list[CallGraph], name: str) -> list[tuple[CallGraph, Call]]:
    """By its qualified name or any end of that, with or without its file, or as #ID."""
    if name.lstrip("#").isdecimal():
        found = [
            (graph, call) for graph in graphs for call in graph.calls if str(call.id) == name.lstrip("#")
        ]
        if not found:
            raise JournalError(f"no call {name} is recorded; agentlog calls lists them")
        return found
    file, _, wanted = name.strip().removesuffix("()").rpartition(":")
    ran = [
        (graph, at)
        for graph in graphs
        for at, each in enumerate(graph.functions)
        if f".{each.file.removesuffix('.py').replace('/', '.')}.{each.name}".endswith(f".{wanted}")
        and (each.file.endswith(file) or each.file.endswith(f"{file.replace('.', '/')}.py"))
    ]
    if found := [(graph, call) for graph, at in ran for call in graph.of_function[at]]:
        return found
    if ran:
        raise JournalError(f"{name} ran, but none of its calls was kept; agentlog probe prints its values")
    known = {
        text for g in graphs for each in g.functions for text in (each.name, each.name.rpartition(".")[2])
    }
    raise JournalError(f'no function "{name}" ran{lookup.nearest(wanted, known)} (agentlog calls lists them)')


def _recorded(kept: int, total: int) -> str:
    return counted(kept, "call") if kept >= total else f"{kept} recorded of {counted(total, 'call')}"


def _call_data(graph: CallGraph, call: Call) -> Row:
    function = graph.function(call)
    lines = [
        {
            "line": line.line or None,
            "code": graph.statement(call, at).code,
            "changed": line.changed,
            "calls": [each.id for each in graph.made_by(call, at)],
        }
        for at, line in enumerate(call.lines)
    ]
    outcome = {"result": call.result, "raised": call.error, "yielded": call.yielded, "yields": call.yields}
    return {
        "id": call.id,
        "parent": call.parent or None,
        "fn": function.name,
        "file": function.file,
        "line": function.line,
        "args": call.args,
        "lines": lines,
    } | outcome


def _walk(graph: CallGraph, most: int | None = None) -> Iterator[tuple[Any, int]]:
    """Each call with its depth. Of a caller's many calls, a number stands for all but `most` at each end."""
    stack: list[tuple[Any, int]] = [(0, -1)]
    while stack:
        item, depth = stack.pop()
        if depth >= 0:
            yield item, depth
        if depth < 0 or type(item) is not int:
            children: list[Any] = graph.children.get(item and item.id, [])
            if most is not None and len(children) > 2 * most + 1:
                children = [*children[:most], len(children) - 2 * most, *children[-most:]]
            stack += [(child, depth + 1) for child in reversed(children)]


def _tree_text(graphs: list[CallGraph], heading: str, suspects: set[str], max_tokens: int) -> str:
    for graph in graphs:
        # Most of what ran before a test has nothing to do with it.
        unrelated = {
            at for at, each in enumerate(graph.functions) if each.is_earlier and each.name not in suspects
        }
        graph.children[0] = [call for call in graph.children[0] if call.function not in unrelated]
    rows: list[str] = []
    for most, room in ((None, _ROOMS[0]), *((most, _ROOMS[1]) for most in _RUNS_AT_EACH_END)):
        items = [(graph, item, depth) for graph in graphs for item, depth in _walk(graph, most)]
        if len(items) * 8 > max_tokens and most != _RUNS_AT_EACH_END[-1]:
            continue
        rows = [
            _indent(depth) + (f"… {item} more recorded" if type(item) is int else _summary(g, item, room))
            for g, item, depth in items
        ]
        if (
            sum(tokens.estimate(row) + 2 for row in rows) + tokens.estimate(heading) + _NOTE_TOKENS
            <= max_tokens
        ):
            break
    return ends_within(heading, rows, len(rows), max_tokens, "raise --max-tokens")


def _lines_text(
    chosen: list[tuple[CallGraph, Call]], heading: str, telling: set[int], max_tokens: int
) -> str:
    """The most telling call comes in first, and then calls from both ends."""
    ends = [at for pair in zip(range(len(chosen)), reversed(range(len(chosen))), strict=True) for at in pair]
    order = dict.fromkeys([*(at for at, (_, call) in enumerate(chosen) if id(call) in telling), *ends])
    left = max_tokens - tokens.estimate(heading) - _NOTE_TOKENS
    blocks: dict[int, str] = {}
    for at in order:
        graph, call = chosen[at]
        for room in _ROOMS:
            title, rows = _summary(graph, call, room), list(_line_rows(graph, call, room))
            block = "".join(f"{row}\n" for row in (title, *rows))
            if (cost := tokens.estimate(block) + len(rows)) <= left:
                break
        else:
            if not blocks:
                blocks[at] = ends_within(clip(title, left), rows, len(rows), left, "raise --max-tokens")
            break
        blocks[at], left = block, left - cost
    more = (
        f"# {counted(len(chosen) - len(blocks), 'call')} left out; raise --max-tokens, or name one as '#ID'\n"
    )
    return f"{heading}\n" + "".join(blocks[at] for at in sorted(blocks)) + more * (len(blocks) < len(chosen))


def _line_rows(graph: CallGraph, call: Call, room: int) -> Iterator[str]:
    for at, line in enumerate(call.lines):
        code = "… lines not recorded" if line.line == GAP else clip(graph.statement(call, at).code, 60 + room)
        made = graph.made_by(call, at)
        calls = [f"#{each.id} {graph.function(each).name}{_ending(each, room // 2)}" for each in made[:3]]
        calls += [counted(len(made) - 3, "more call")] * (len(made) > 3)
        after = "; ".join([*calls, *filter(None, [_assignments(line.changed, room)])])
        yield one_line(f"  {line.line or '':>4} {code}" + (f"  # {after}" if after else ""))


def _summary(graph: CallGraph, call: Call, room: int) -> str:
    function = graph.function(call)
    args = call.args | {
        name: {"t": call.args[name].get("t")} for name in ("self", "cls") if name in call.args
    }
    args = call.args if room >= _ROOMS[0] else args
    text = f"#{call.id} {function.name}({_assignments(args, room)}){_ending(call, room)}"
    return one_line(
        f"{text}  {function.file}:{function.line}" + ("  (before the test)" * function.is_earlier)
    )


def _ending(call: Call, room: int) -> str:
    yielded = ", ".join(
        [*(_shown(each, room // 2) for each in call.yielded), *"…" * (call.yields > len(call.yielded))]
    )
    if call.error is not None and call.error.get("t") != "GeneratorExit":
        return f" raised {_shown(call.error, room)}"
    if call.yielded:
        return f" yielded {yielded}"
    return " did not return" if call.result is None else f" -> {_shown(call.result, room)}"


def _assignments(named: dict[str, Descriptor], room: int) -> str:
    return ", ".join(f"{name}={_shown(value, room)}" for name, value in named.items())


def _shown(value: Descriptor, room: int) -> str:
    """As Python would print it, more or less: a descriptor's keys cost more than the tree is worth."""
    brief = brief_descriptor(value, room)
    kind, content = brief.get("t"), brief.get("v", brief.get("preview", brief.get("k")))
    size = f" (n={brief['n']})" if "n" in brief else f" (shape {brief['sh']})" if "sh" in brief else ""
    if kind == "NoneType" or kind == "bool":
        return str(content)
    if content is None:
        return f"<{kind}>{size}"
    return (
        compact(content) if kind in ("str", "int", "float", "list", "dict") else f"{kind}({compact(content)})"
    ) + size


def _indent(depth: int) -> str:
    return "  " * depth if depth <= _DEEPEST_INDENT else f"{'  ' * _DEEPEST_INDENT}[{depth}] "
