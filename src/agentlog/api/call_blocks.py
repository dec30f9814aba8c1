"""`with tool_call(...)` and `with llm_call(...)`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Any, Generic, TypeVar, cast

from agentlog.capture import switch
from agentlog.interrupts import atomic, deliver
from agentlog.result_types import LLMCallResult, ToolCallResult

_Result = TypeVar("_Result")


class _Block(Generic[_Result]):
    """A class, not a generator: `contextlib` would rewrite tracebacks and swallow some exceptions."""

    _KEYS: tuple[str, ...]

    def __init__(self) -> None:
        self._filled: dict[str, Any] = {}
        self._call: Any = None

    def _begin(self) -> Any:
        raise NotImplementedError

    def _finish(self, error: BaseException | None) -> None:
        raise NotImplementedError

    def __enter__(self) -> _Result:
        try:
            self._open()
            self._wait_if_paused()
            return cast(_Result, self._filled)
        except BaseException as error:
            # Ctrl-C or a deadline ends the block before it was entered, so nothing else would close it.
            self.__exit__(type(error), error, None)
            raise

    def _wait_if_paused(self) -> None:
        """Only model calls can be paused."""

    @atomic
    def _open(self) -> None:
        if switch.on:
            from agentlog.faults import contained

            with contained("recording the start of a block"):
                self._call = self._begin()
                self._call.__enter__()
        deliver()

    @atomic
    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if self._call is not None:
            self._call.__exit__()
            self._finish(error)
            self._call = None
            if unknown := [key for key in self._filled.copy() if key not in self._KEYS]:
                self._report_unknown(unknown)
        deliver()

    def _report_unknown(self, keys: Sequence[object]) -> None:
        from agentlog.faults import contained, notice

        with contained("reporting an unknown key"):
            from difflib import get_close_matches

            block = type(self).__name__
            names = [key if type(key) is str else f"<{type(key).__name__}>" for key in keys]
            close = (
                get_close_matches(names[0].lower(), self._KEYS, n=1, cutoff=0.8) if len(names) == 1 else []
            )
            advice = f"did you mean {close[0]!r}?" if close else f"it records only {', '.join(self._KEYS)}"
            # One line for each kind of block, or keys made from data would use up the notices.
            notice(f"{block} does not record {', '.join(map(repr, names[:5]))}; {advice}", about=block)


class tool_call(_Block[ToolCallResult]):
    """Record a block of code as a tool call, with what it prints and any exception that leaves it.

    Use it where there is no function to decorate with `tool`. Set `call["result"]` to record the result.

    Args:
        name: The tool's name.
        args: Its arguments, as a mapping from names to values. Any other value is recorded as `args`.

    Example:
        with agentlog.tool_call("notify", {"to": "billing"}) as call:
            call["result"] = "sent"
    """

    _KEYS = ("result",)

    def __init__(self, name: str, args: object = None) -> None:
        super().__init__()
        self._name = name
        self._args = args

    def _begin(self) -> Any:
        from agentlog.capture.tools.calls import Call
        from agentlog.values import redact_text

        given = self._args
        named = given if isinstance(given, Mapping) else {} if given is None else {"args": given}
        args = {redact_text(str(key)): value for key, value in named.items()}
        return Call("tool", redact_text(str(self._name)), args, {"block": True})

    def _finish(self, error: BaseException | None) -> None:
        from agentlog.capture.tools.calls import NO_RESULT

        self._call.finish(self._filled.get("result", NO_RESULT), error)


class llm_call(_Block[LLMCallResult]):
    """Record a model call that agentlog cannot see by itself.

    The supported clients do not need it. Fill in `response`, `tokens_in` and `tokens_out`; any other key is
    reported on standard error and ignored. In a coroutine use `async with`, so that `agentlog pause` can
    pause the call without blocking the event loop.

    Args:
        model: The model's name, used to look up its price.
        prompt: A string, a chat message or a list of them.

    Example:
        with agentlog.llm_call("house-model", "Who asked for a refund?") as call:
            call["response"] = "C-1002"
            call["tokens_in"], call["tokens_out"] = 12, 3
    """

    _KEYS = ("response", "tokens_in", "tokens_out")

    def __init__(self, model: str, prompt: object = None) -> None:
        super().__init__()
        self._model = model
        self._prompt = prompt

    def _wait_if_paused(self) -> None:
        if self._call is not None:
            self._call.hold()

    async def __aenter__(self) -> LLMCallResult:
        """The form for a coroutine, which can be paused without blocking the event loop."""
        try:
            self._open()
            if self._call is not None:
                await self._call.async_hold()
            return cast(LLMCallResult, self._filled)
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    @atomic
    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, None)
        deliver()

    def _begin(self) -> Any:
        from agentlog.capture.models.declared_calls import DeclaredCall

        return DeclaredCall(self._model, self._prompt)

    def _finish(self, error: BaseException | None) -> None:
        self._call.finish(self._filled, error)
