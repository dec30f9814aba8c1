"""`with tool_call(...)` and `with llm_call(...)`."""

from __future__ import annotations

from collections.abc import Mapping
from types import TracebackType
from typing import Any

from agentlog.capture import switch
from agentlog.interrupts import atomic, deliver


class _Block:
    """A class, not a generator: `contextlib` would rewrite tracebacks and swallow some exceptions."""

    def __init__(self) -> None:
        self._filled: dict[str, Any] = {}
        self._call: Any = None

    def _begin(self) -> Any:
        raise NotImplementedError

    def _finish(self, error: BaseException | None) -> None:
        raise NotImplementedError

    def __enter__(self) -> dict[str, Any]:
        try:
            self._open()
            self._hold()
        except BaseException as error:
            # Ctrl-C or a deadline ends the block before it was entered, so nothing else would close it.
            self.__exit__(type(error), error, None)
            raise
        return self._filled

    def _hold(self) -> None:
        """Waits while the run is paused."""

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
        deliver()


class tool_call(_Block):
    """Record the block as a tool step. Set `call["result"]`; what the block prints is recorded too."""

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


class llm_call(_Block):
    """Record the block as a model call. Set "tokens_in", "tokens_out" and "response" on what it gives."""

    def __init__(self, model: str, prompt: object = None) -> None:
        super().__init__()
        self._model = model
        self._prompt = prompt

    def _hold(self) -> None:
        if self._call is not None:
            self._call.hold()

    async def __aenter__(self) -> dict[str, Any]:
        """The form for a coroutine, which a pause can hold without stopping the event loop."""
        try:
            self._open()
            if self._call is not None:
                await self._call.async_hold()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self._filled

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
