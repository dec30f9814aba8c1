"""The tools that run the program. Each starts our own command, so that it cannot read the server's stdin."""

import itertools
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import Field

from agentlog import settings
from agentlog.journal import lookup, reader, store
from agentlog.journal.reader import JournalError
from agentlog.mcp.tool_definitions import Budget, Session
from agentlog.short_text import clip
from agentlog.terminal import one_line
from agentlog.values import redact_text
from agentlog.views import tokens
from agentlog.views.context.plan import render_context

LiveTools = Annotated[
    Sequence[str],
    Field(description="Wrapped tools to run for real, with their effects, so as to see inside."),
]
Timeout = Annotated[float, Field(gt=0, le=3600, description="Seconds after which the program is stopped.")]

_REFUSED = 2
_PREFIX = "agentlog: "


class RunTools:
    def __init__(self, allow_effects: bool) -> None:
        self._flags = ["--allow-effects"] * allow_effects

    def all(self) -> tuple[Callable[..., str], ...]:
        return self.replay, self.probe

    def replay(
        self,
        session: Session = "latest",
        calls: Annotated[bool, Field(description="Record the calls of the project's functions.")] = False,
        live_tools: LiveTools = (),
        timeout: Timeout = 120,
        max_tokens: Budget = 3000,
    ) -> str:
        """Repeat a run or a test with no model call: to check a fix, or with calls to find the fault."""
        folder = settings.current().store
        original, before = lookup.find(folder, session)[1].id, set(store.launches(folder))
        done = self._run(["replay", original, *["--calls"] * calls], live_tools, timeout)
        new = [launch for launch in store.launches(folder) if launch not in before]
        if not new:
            raise JournalError(_remarks(done, max_tokens))
        remarks = f"# exit status {done.returncode}\n{_remarks(done, max_tokens // 4)}"
        recording = lookup.load(folder, original) if calls and not done.returncode else reader.read(new[0])
        return remarks + render_context(recording, max_tokens - tokens.estimate(remarks))

    def probe(
        self,
        place: Annotated[str, Field(description="FILE:LINE")],
        expressions: Annotated[list[str], Field(description="Python expressions.", min_length=1)],
        session: Session = "latest",
        condition: Annotated[str | None, Field(description="Only where this expression is true.")] = None,
        live_tools: LiveTools = (),
        timeout: Timeout = 120,
        max_tokens: Budget = 2000,
    ) -> str:
        """Replay, and give the expressions' values each time that the line is about to run."""
        options = [f"--max-tokens={max(settings.MIN_TOKENS, max_tokens * 3 // 4)}"]
        options += [f"--if={condition}"] if condition else []
        done = self._run(["probe", *options], live_tools, timeout, session, place, *expressions)
        if done.returncode == _REFUSED:
            raise JournalError(_remarks(done, max_tokens))
        return _remarks(done, max_tokens - tokens.estimate(done.stdout)) + done.stdout

    def _run(
        self, words: list[str], live_tools: Sequence[str], timeout: float, *arguments: str
    ) -> subprocess.CompletedProcess[str]:
        options = [*self._flags, f"--timeout={timeout}", *(f"--live-tool={name}" for name in live_tools)]
        # A space keeps an argument from being taken for an option, or for the `--` before a command.
        arguments = tuple(f" {each}" if each.startswith("-") else each for each in arguments)
        return subprocess.run(
            [sys.executable, "-P", "-m", "agentlog", *words, *options, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )


def _remarks(done: subprocess.CompletedProcess[str], max_tokens: int) -> str:
    """Only our own lines, since the program's output has not been redacted."""
    ours = (line.removeprefix(_PREFIX) for line in done.stderr.splitlines() if line.startswith(_PREFIX))
    lines = [f"# {clip(one_line(redact_text(line)), 400)}\n" for line in ours]
    costs = itertools.accumulate(map(tokens.estimate, lines))
    return "".join(line for line, cost in zip(lines, costs, strict=True) if cost <= max_tokens)
