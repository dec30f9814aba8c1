"""The work that is timed. Each workload prepares a round off the clock, and returns what runs on it."""

import asyncio
import itertools
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from opentelemetry import trace

from benchmarks import canned

Round = Callable[[], object]
Workload = Callable[[int], Round]
FRAMES = 10
TOOL_ATTRIBUTES = 13


class Shape(NamedTuple):
    messages: int
    new: int
    """How many of them the request before did not have."""
    chunks: int
    calls_a_round: int


SHAPES = {
    "2 messages": Shape(2, 1, 0, 12),
    "200 messages": Shape(200, 2, 0, 3),
    "200 chunks": Shape(2, 1, 200, 2),
    "200 unseen messages": Shape(200, 199, 0, 1),
}


class ModelCalls:
    """A system prompt, and a window that slides over a conversation."""

    def __init__(self, sdk: str, mode: str, shape: str) -> None:
        self._sdk, self._shape, self._is_async = sdk, SHAPES[shape], mode == "async"
        self._replies: deque[canned.Body] = deque()
        self._client = canned.client(sdk, self._replies, is_async=self._is_async)
        self._loop = asyncio.new_event_loop()
        self._system = canned.prose()
        self._roles = itertools.cycle(("user", "assistant") if self._shape.new == 2 else ("user",))
        self._window = deque(self._say(self._shape.messages - 1), maxlen=self._shape.messages - 1)
        self.newest_texts: tuple[str, ...] = ()

    def __call__(self, count: int) -> Round:
        requests = [self._next_request() for _ in range(count)]
        create = (self._client.chat.completions if self._sdk == "openai" else self._client.messages).create

        def call() -> None:
            for request in requests:
                answer = create(**request)
                for _ in answer if self._shape.chunks else ():
                    pass

        async def call_async() -> None:
            for request in requests:
                answer = await create(**request)
                if self._shape.chunks:
                    async for _ in answer:
                        pass

        return (lambda: self._loop.run_until_complete(call_async())) if self._is_async else call

    def _say(self, count: int) -> list[dict[str, str]]:
        return [{"role": next(self._roles), "content": canned.prose()} for _ in range(count)]

    def _next_request(self) -> dict[str, Any]:
        self._window.extend(self._say(self._shape.new))
        self.newest_texts = self._window[-1]["content"], canned.prose()
        self._replies.append(canned.reply(self._sdk, self.newest_texts[1], self._shape.chunks))
        request: dict[str, Any] = {"model": canned.MODELS[self._sdk], "max_tokens": 1024}
        request |= {"stream": True} if self._shape.chunks else {}
        if self._sdk == "anthropic":
            return request | {"system": self._system, "messages": list(self._window)}
        return request | {"messages": [{"role": "system", "content": self._system}, *self._window]}


def spans(form: str) -> Workload:
    """Empty, or with as many attributes as agentlog gives a tool's."""
    tracer = trace.get_tracer(__name__)
    attributes = {f"attribute.{number}": "a short value" for number in range(TOOL_ATTRIBUTES)}

    def run(count: int) -> None:
        for _ in range(count):
            with tracer.start_as_current_span("step", attributes=attributes if form == "filled" else None):
                pass

    return lambda count: lambda: run(count)


def stock_of(item: str, warehouse: int) -> dict[str, object]:
    return {"item": item, "count": 3 * warehouse}


def tool_calls(form: str) -> Workload:
    import agentlog

    function = agentlog.tool(stock_of) if form == "wrapped" else stock_of

    def prepare(count: int) -> Round:
        arguments = [(f"blue kettle {number}", number) for number in range(count)]
        return lambda: deque(itertools.starmap(function, arguments), maxlen=0)

    return prepare


_STAGE = """
def stage_{depth}(order):
    customer = "customer {depth}"
    prices = [9.5 * {depth}, 20.0, 4.25]
    line = {{"order": order["id"], "customer": customer, "prices": prices, "paid": False}}
    return {onward} + len(line)
"""


def _stages() -> Callable[[dict[str, Any]], object]:
    """A function for each frame, since agentlog leaves out most frames of a recursion."""
    onward = ['sum(prices) * order["discount"]', *(f"stage_{depth}(order)" for depth in range(1, FRAMES - 1))]
    source = Path("stages.py").absolute()
    source.write_text("".join(_STAGE.format(depth=at, onward=code) for at, code in enumerate(onward, 1)))
    namespace: dict[str, Any] = {"__name__": "stages"}
    exec(compile(source.read_text(), source, "exec"), namespace)
    return namespace[f"stage_{FRAMES - 1}"]


def crashes(catcher: str) -> Workload:
    capture: Callable[[BaseException], object]
    if catcher == "sentry":
        from sentry_sdk import capture_exception as capture
    else:
        from agentlog import log_error
        from agentlog.capture.state import recorder

        def capture(error: BaseException) -> None:
            # Or these would count as one storm, and be captured without their values.
            recorder.state.failure_groups.clear()
            log_error(error)

    settle = _stages()

    def crash(number: int) -> None:
        try:
            settle({"id": number, "discount": None, "note": "leave it at the door"})
        except TypeError as error:
            capture(error)

    def run(count: int) -> None:
        # In a thread, so that none of the benchmark's own frames is on the stack.
        thread = threading.Thread(target=deque, args=(map(crash, range(count)), 0))
        thread.start()
        thread.join()

    return lambda count: lambda: run(count)


WORKLOADS: dict[str, Callable[..., Workload]] = {
    "model": ModelCalls,
    "span": spans,
    "tool": tool_calls,
    "crash": crashes,
}
