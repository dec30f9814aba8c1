"""Reads a file of tau-bench's trajectories, and records each run through the real SDK."""

import json
import multiprocessing
import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import canned

# The prefixes of the benchmark's tools that change its database, in both of its domains.
WRITING = ("book_", "cancel_", "exchange_", "modify_", "return_", "send_", "update_")


@dataclass
class Call:
    name: str
    args: dict[str, Any]
    result: str

    @property
    def data(self) -> Any:
        try:
            return json.loads(self.result)
        except ValueError:
            return self.result


@dataclass
class Run:
    task: int
    is_good: bool
    messages: list[dict[str, Any]]
    calls: list[Call]
    wrong: Call | None
    """The first call that changed something, and that the task's authors did not expect."""
    wrong_value: object


def read(path: Path, *, hide_names: bool) -> Iterator[Run]:
    """With `hide_names`, each tool is called `tool_N`, so that nothing can be told from its name."""
    names: dict[str, str] = {}
    for entry in json.loads(path.read_bytes()):
        expected = [(each["name"], each["kwargs"]) for each in entry["info"]["task"]["actions"]]
        calls, wrong, value = [], None, None
        for message, answer in zip(entry["traj"], entry["traj"][1:], strict=False):
            for request in (message.get("tool_calls") or [])[:1]:
                function = request["function"]
                name, args = function["name"], json.loads(function["arguments"])
                if hide_names:
                    function["name"] = answer["name"] = names.setdefault(name, f"tool_{len(names):02}")
                calls.append(Call(function["name"], args, answer["content"]))
                took_effect = name.startswith(WRITING) and not answer["content"].startswith("Error")
                if wrong is None and took_effect and (name, args) not in expected:
                    wrong = calls[-1]
                    value = _wrong_value(args, [wanted for other, wanted in expected if other == name])
        yield Run(entry["task_id"], entry["reward"] == 1, entry["traj"], calls, wrong, value)


def leaves(data: Any, path: tuple[object, ...] = ()) -> dict[tuple[object, ...], Any]:
    if not isinstance(data, dict | list):
        return {path: data}
    items = data.items() if isinstance(data, dict) else enumerate(data)
    return {at: leaf for key, item in items for at, leaf in leaves(item, (*path, key)).items()}


def _wrong_value(args: dict[str, Any], expected: list[dict[str, Any]]) -> object:
    """The first that differs from the most similar expected call; if none was expected, the first of all."""
    given = leaves(args)
    differing = [
        [leaf for at, leaf in given.items() if leaves(wanted).get(at) != leaf] for wanted in expected or [{}]
    ]
    return next(iter(min(differing, key=len)), next(iter(given.values()), None))


def record(run: Run, store: Path) -> None:
    """In a process of its own, which shares the SDK that this one has imported."""
    import openai  # noqa: F401

    process = multiprocessing.get_context("fork").Process(target=_play, args=(run, store))
    process.start()
    process.join()
    if process.exitcode:
        raise RuntimeError(f"recording a run of task {run.task} failed")


def _play(run: Run, store: Path) -> None:
    os.chdir(store.parent)  # Away from this checkout's git state.
    os.environ["AGENTLOG_DIR"] = str(store)
    import agentlog
    from agentlog.capture import lifecycle

    agentlog.enable()
    replies: deque[canned.Body] = deque()
    client, calls = canned.client("openai", replies), iter(run.calls)
    for at, message in enumerate(run.messages):
        if message["role"] == "assistant":
            finish = "tool_calls" if message.get("tool_calls") else "stop"
            choice = {"index": 0, "message": message, "finish_reason": finish}
            body = {
                "id": f"reply-{at}",
                "object": "chat.completion",
                "model": "gpt-4o",
                "choices": [choice],
            }
            replies.append(canned.Body("application/json", [json.dumps(body).encode()]))
            client.chat.completions.create(model="gpt-4o", messages=run.messages[:at])
        elif message["role"] == "tool":
            call = next(calls)
            with agentlog.tool_call(call.name, call.args) as reported:
                reported["result"] = call.result
    lifecycle.close()  # This process will end without running exit hooks.
