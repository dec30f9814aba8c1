"""A flow as text and as a Mermaid chart."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agentlog.short_text import clip
from agentlog.terminal import one_line
from agentlog.views.detail import step_label
from agentlog.views.listing import Row

MAX_DRAWN = 100
MAX_IN_HEADLINE = 10
MAX_INDENT = 12
NO_AGENTS = "No agents were recorded. Mark them with @agentlog.trace, or name them with agentlog.session()."

_ARROWS = {"call": "-->", "result": "==>", "handoff": "==>", "next": "-.->"}
# Mermaid reads markup, Markdown and some keywords even within quotes.
_ACTIVE = re.compile(r"(?<=direction) |(?<![^\W_])[_-]|[_-](?![^\W_])|[^\w .,-]")


def flow_text(flow: Row) -> str:
    if not flow["agents"]:
        return NO_AGENTS
    by_id = {agent["id"]: agent for agent in flow["agents"]}
    drawn, error = _drawn(flow), flow["error"]
    incoming: dict[str, list[Row]] = {}
    for edge in flow["edges"]:
        incoming.setdefault(edge["to"], []).append(edge)
    stages = ([clip(by_id[each]["name"], 60) for each in stage] for stage in _stages(flow["path"], incoming))
    names = [" + ".join(stage[:MAX_IN_HEADLINE] + ["…"] * (len(stage) > MAX_IN_HEADLINE)) for stage in stages]
    if error:
        names[-1:] = [f"error in {names[-1]}"] if error["agent"] else [*names[-1:], "error outside any agent"]
    headline = " → ".join(["…"] * (len(names) > MAX_IN_HEADLINE) + names[-MAX_IN_HEADLINE:])
    caught = " (the program caught it)" * bool(error and error.get("caught"))
    lines = [headline + (f": {_error(error)}{caught}" if error else ""), ""]
    told: set[tuple[str, str]] = set()
    for agent, depth in _nested(drawn):
        indent, edges = "  " * min(depth, MAX_INDENT), incoming.get(agent["id"], [])
        # A node that goes round still holds what its earlier rounds were given.
        newest = edges if agent["error"] else {by_id[one["from"]]["name"]: one for one in edges}.values()
        news = [edge for edge in edges if edge in newest or (edge["from"], agent["name"]) not in told]
        told.update((edge["from"], agent["name"]) for edge in edges)
        facts = _facts(agent, news, by_id)
        lines += [f"{indent}{_title(agent, flow['session'])}", *(f"{indent}  · {fact}" for fact in facts)]
    if left_out := len(by_id) - len(drawn):
        lines.append(f"{left_out} more agents were left out; agentlog flow --json has all")
    return "\n".join(map(one_line, lines))


def flow_mermaid(flow: Row) -> str:
    drawn = _drawn(flow)
    lines = ["flowchart TD"]
    for each, agent in drawn.items():
        label = [_title(agent, flow["session"]), *([_error(agent["error"])] if agent["error"] else [])]
        lines.append(f'  {each}["{"<br/>".join(map(_inert, label))}"]' + ":::failed" * bool(agent["error"]))
    for edge in flow["edges"]:
        if edge["from"] in drawn and edge["to"] in drawn:
            value = f'|"{_inert(edge["value"])}"|' if edge["value"] else ""
            lines.append(f"  {edge['from']} {_ARROWS[edge['kind']]}{value} {edge['to']}")
    if (error := flow["error"]) and not error["agent"]:
        lines.append(f'  outside["{_inert(_error(error))}"]:::failed')
        lines += [f"  {each} -.-> outside" for each in flow["path"][-1:]]
    if left_out := len(flow["agents"]) - len(drawn):
        lines.append(f'  more["{left_out} more agents were left out"]')
    if not drawn:
        lines.append('  none["No agents were recorded"]')
    return "\n".join([*lines, "  classDef failed stroke:#d33,stroke-width:3px"])


def _drawn(flow: Row) -> dict[str, Row]:
    """The end of the path, then other failures, then the newest."""
    failed = [agent["id"] for agent in flow["agents"] if agent["error"]][-MAX_IN_HEADLINE:]
    ranked = [*flow["path"][-MAX_DRAWN // 2 :], *failed, *(agent["id"] for agent in reversed(flow["agents"]))]
    kept = set(list(dict.fromkeys(ranked))[:MAX_DRAWN])
    return {agent["id"]: agent for agent in flow["agents"] if agent["id"] in kept}


def _nested(drawn: dict[str, Row], parent: str | None = None, depth: int = 0) -> Iterator[tuple[Row, int]]:
    for agent in drawn.values():
        if (agent["parent"] if agent["parent"] in drawn else None) == parent:
            yield agent, depth
            yield from _nested(drawn, agent["id"], depth + 1)


def _title(agent: Row, home: str) -> str:
    own = agent["session"] if agent["session"] != home else None
    place = agent["session"] if agent["step"] is None else f"step {step_label({**agent, 'session': own})}"
    return f"{clip(agent['name'], 60)} ({place})" + ("" if agent["status"] == "ok" else f" {agent['status']}")


def _stages(path: list[str], incoming: dict[str, list[Row]]) -> list[list[str]]:
    """Agents whose results go to one stand side by side, unless one of them fed another."""
    stages: list[list[str]] = []
    placed: set[str] = set()
    for agent in reversed(path):
        if agent in placed:
            continue
        fed = [edge for each in stages[-1][-1:] for edge in incoming.get(each, ())] if stages else []
        givers = [edge["from"] for edge in fed if edge["kind"] == "result"]
        ties = (edge for each in givers for edge in incoming.get(each, ()) if edge["kind"] != "next")
        is_beside = agent in givers and all(edge["from"] not in givers for edge in ties)
        stages.append(givers if is_beside else [agent])
        placed.update(stages[-1])
    return stages[::-1]


def _facts(agent: Row, incoming: list[Row], by_id: dict[str, Row]) -> Iterator[str]:
    handed = [edge for edge in incoming if edge["kind"] in ("result", "handoff")]
    if agent["task"]:
        yield f"task {clip(agent['task'], 100)}"
    if agent["given"] and all(edge["value"] != agent["given"] for edge in handed):
        yield f"given {agent['given']}"
    for edge in handed:
        yield f"from {clip(by_id[edge['from']]['name'], 60)}" + (
            f": {edge['value']}" if edge["value"] else ""
        )
    if agent["result"]:
        yield f"returned {agent['result']}"
    if agent["error"]:
        yield f"raised {_error(agent['error'])} (step {step_label(agent['error'])})"
    if "retried" in agent:
        yield "was tried again, and worked"


def _error(error: Row) -> str:
    said = ": ".join(filter(None, (error["err"], clip(error["err_msg"], 160))))
    return said + (f" at {error['at']}" if error["at"] else "")


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"#{ord(match[0])};", one_line(text))
