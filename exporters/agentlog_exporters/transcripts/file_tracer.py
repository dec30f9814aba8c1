"""`FileTracer`: a numbered text file for each prompt, response and tool call."""

from __future__ import annotations

import contextlib
import json
import re
import sys
import threading
import weakref
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from agentlog import faults
from agentlog.interrupts import atomic
from agentlog.journal import gitignore
from agentlog.journal.store import open_private
from agentlog.originals import open, os
from agentlog.paths import Path
from agentlog.terminal import inert, one_line
from agentlog.values import capture, content, redact_data, redact_text, result_name, settled
from agentlog_exporters.transcripts.feed import readable
from agentlog_exporters.transcripts.protocol import fed_turn

FILE_NAME = re.compile(r"(\d{3,})_(?:prompt|response|tool_\d{2,}_.*)\.txt")
FILE_PATTERNS = [f"[0-9][0-9][0-9]*_{end}.txt" for end in ("prompt", "response", "tool_[0-9][0-9]*_*")]
MAX_NAME_BYTES = 80
REMEMBERED = 4096

_all: weakref.WeakSet[FileTracer] = weakref.WeakSet()


@dataclass(slots=True)
class _Turn:
    number: int
    tools: int = 0


@dataclass(slots=True, eq=False)
class _Waiting:
    """A prompt without its response, or a tool call without its result."""

    subject: tuple[str, str | None]
    caller: object
    file: str


class FileTracer:
    """A `Tracer` that writes `001_prompt.txt`, `001_response.txt`, `001_tool_01_<name>.txt` and so on.

    The files are redacted, private to the user and never overwritten. You can also call its methods,
    with agentlog off. If calls of one tool overlap, a result goes to the call from the same thread or task,
    or else to the oldest call that has no result.

    Args:
        output_dir: The folder to write to. The default is a timestamped folder under `logs/`.

    Example:
        tracer = agentlog.FileTracer("transcript")
        tracer.trace_prompt("clerk", "Be brief.", "Who asked for a refund?")
        tracer.log_tool_call("clerk", "lookup", {"topic": "refund"})
        tracer.log_tool_result("clerk", "lookup", "C-1002", True)
    """

    def __init__(self, output_dir: str | os.PathLike[str] | None = None) -> None:
        default = f"logs/{datetime.now():%Y%m%d_%H%M%S_%f}"
        self.output_dir = Path(os.path.expanduser(default if output_dir is None else output_dir))
        self._lock = threading.RLock()
        self._folder = self.output_dir
        self._last_number = 0
        self._turns: OrderedDict[object, _Turn] = OrderedDict()
        self._before_any_prompt = _Turn(0)
        self._waiting: list[_Waiting] = []
        _all.add(self)
        with self._writing():
            self._folder = self.output_dir.absolute()
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            gitignore.hide_files(self._folder, FILE_PATTERNS)
            found = filter(None, map(FILE_NAME.fullmatch, os.listdir(self._folder)))
            self._last_number = max((int(match[1]) for match in found), default=0)

    def trace_prompt(self, agent: str, system_prompt: str, user_prompt: str) -> None:
        with self._writing():
            system, user = settled(lambda: (_shown(system_prompt), _shown(user_prompt)))
            number = self._begin_turn(agent, f"--- system ---\n{system}\n\n--- user ---\n{user}\n")
            self._wait(agent, None, f"{number:03}_response.txt")

    def trace_response(self, agent: str, content: str) -> None:
        with self._writing():
            file = self._take(agent, None) or f"{self._begin_turn(agent, '(no prompt)'):03}_response.txt"
            self._write(file, f"agent: {_label(agent)}\n\n{_shown(content)}\n", "a")

    def log_tool_call(self, agent: str, tool_name: str, args: dict[str, Any]) -> None:
        with self._writing():
            self._wait(
                agent, tool_name, self._begin_tool(agent, tool_name, f"\n--- args ---\n{_shown(args)}\n")
            )

    def log_tool_result(self, agent: str, tool_name: str, result: Any, success: bool) -> None:
        with self._writing():
            file = self._take(agent, tool_name) or self._begin_tool(agent, tool_name, "")
            shown = _shown(result, result_name(str(tool_name)))
            self._write(file, f"\n--- result ({'success' if success else 'failure'}) ---\n{shown}\n", "a")

    def _begin_turn(self, agent: str, prompt: str) -> int:
        is_written = False
        while not is_written:
            self._last_number += 1
            is_written = self._create(
                f"{self._last_number:03}_prompt.txt", f"agent: {_label(agent)}\n\n{prompt}"
            )
        turn = _Turn(self._last_number)
        for key in _turn_keys(agent):
            self._turns[key] = turn
            self._turns.move_to_end(key)
        while len(self._turns) > REMEMBERED:
            self._turns.popitem(last=False)
        return turn.number

    def _begin_tool(self, agent: str, tool_name: str, text: str) -> str:
        turns = (self._turns[key] for key in _turn_keys(agent) if key in self._turns)
        turn, label = next(turns, self._before_any_prompt), _label(tool_name)
        stem = re.sub(r"[^\w-]+", "_", label).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        while True:
            turn.tools += 1
            file = f"{turn.number:03}_tool_{turn.tools:02}_{stem}.txt"
            if self._create(file, f"agent: {_label(agent)}\ntool: {label}\n{text}"):
                return file

    def _wait(self, agent: str, tool_name: str | None, file: str) -> None:
        self._waiting.append(_Waiting((agent, tool_name), _caller(), file))
        del self._waiting[:-REMEMBERED]

    def _take(self, agent: str, tool_name: str | None) -> str | None:
        """This caller's newest, since its calls nest or follow each other; else anyone's oldest."""
        alike = [each for each in self._waiting if each.subject == (agent, tool_name)]
        caller = _caller()
        own = [each for each in alike if each.caller == caller]
        if not alike:
            return None
        # One caller that announces several calls of a tool reports them in that order.
        is_batch = tool_name is not None and fed_turn.get() is None
        taken = own[0 if is_batch else -1] if own else alike[0]
        self._waiting.remove(taken)
        return taken.file

    def _create(self, file: str, text: str) -> bool:
        """False if another process or tracer has taken the name."""
        try:
            self._write(file, text, "x")
        except FileExistsError:
            return False
        return True

    def _write(self, file: str, text: str, mode: str) -> None:
        with open(self._folder / file, mode, encoding="utf-8", opener=open_private) as opened:
            opened.write(inert(text))

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with faults.contained("writing a transcript"), self._lock:
            try:
                yield
            except OSError as error:
                problem = f"cannot write a transcript to {self.output_dir}: {error.strerror}"
                faults.notice(problem, about=f"transcript {self.output_dir}")


def _turn_keys(agent: str) -> list[object]:
    """How a tool finds its turn, the surest way first."""
    turn = fed_turn.get()
    return [(agent, _caller()) if turn is None else ("span", turn), ("agent", agent), "latest"]


def _caller() -> object:
    """The task, or else the thread."""
    if asyncio := sys.modules.get("asyncio"):
        with contextlib.suppress(RuntimeError):
            if task := asyncio.current_task():
                return id(task)
    return threading.get_ident()


def _label(name: object) -> str:
    return one_line(redact_text(str(name)))


def _shown(value: object, name: str | None = None) -> str:
    if fed_turn.get() is not None:
        data = redact_data(value)  # It is plain data, and in shapes mode already without content.
    else:
        data = content(value) if type(value) is str and not name else readable(capture(value, name))
    return data.replace("\r\n", "\n") if type(data) is str else json.dumps(data, indent=2, ensure_ascii=False)


@atomic
def _after_fork() -> None:
    for tracer in _all:
        tracer._lock = threading.RLock()


os.register_at_fork(after_in_child=_after_fork)
