"""The programs whose records are measured. Run as `programs.py NAME ARGUMENTS`."""

import contextlib
import sys
import time
from collections import deque

from benchmarks import processes


def loop(contender: str, turns: str) -> None:
    """Every turn resends the conversation. Prints the bytes of unique text, and of spans exported."""
    import msgspec
    from openai.types.chat import ChatCompletion

    from benchmarks import canned, contenders

    outbox = contenders.set_up(contender)
    replies: deque[canned.Body] = deque()
    client = canned.client("openai", replies)
    messages = []
    request = {"model": canned.MODELS["openai"], "messages": messages}
    for _ in range(int(turns)):
        messages.append({"role": "user", "content": canned.prose()})
        replies.append(canned.reply("openai", canned.prose()))
        if contender == contenders.OURS:
            # The same bytes on the wire, without the minutes that the SDK takes over thousands of turns.
            body = msgspec.json.encode(request)
            answer = client.post("/chat/completions", content=body, cast_to=ChatCompletion)
        else:
            answer = client.chat.completions.create(**request)
        messages.append({"role": "assistant", "content": answer.choices[0].message.content})
        outbox.flush()
    print(sum(len(message["content"]) for message in messages), outbox.size)


def agent(turns: str, chars: str, crashes: str) -> None:
    """One conversation, in which each turn calls a tool that returns `chars` characters."""
    import msgspec
    from openai.types.chat import ChatCompletion

    import agentlog
    from benchmarks import canned

    agentlog.enable()
    replies: deque[canned.Body] = deque()
    client = canned.client("openai", replies)
    messages = [{"role": "user", "content": "Close the open orders."}]
    for turn in range(int(turns)):
        args = {"order": f"W-{turn}", "amount": turn + 100 * int(crashes) * (turn % 7 == 0)}
        function = {"name": "close_order", "arguments": msgspec.json.encode(args).decode()}
        calls = [{"id": f"call_{turn}", "type": "function", "function": function}]
        message = {"role": "assistant", "content": f"Closing it ({crashes}).", "tool_calls": calls}
        reply = {"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}
        replies.append(canned.Body("application/json", [msgspec.json.encode(reply)]))
        body = msgspec.json.encode({"model": canned.MODELS["openai"], "messages": messages})
        client.post("/chat/completions", content=body, cast_to=ChatCompletion)
        with agentlog.tool_call("close_order", args) as call:
            prose = (canned.prose() for _ in range(int(chars) // canned.MESSAGE_CHARS + 1))
            text = call["result"] = " ".join(prose)[: int(chars)]
        messages += [message, {"role": "tool", "tool_call_id": f"call_{turn}", "content": text}]
    if int(crashes):
        float(text)


def steps(count: str) -> None:
    """Tools and log lines, then a crash. Prints its peak memory after a tenth and after all of them."""
    import agentlog

    agentlog.enable()

    @agentlog.tool
    def stock_of(item: str, warehouse: int) -> dict[str, object]:
        return {"item": item, "count": 3 * warehouse if warehouse else None}

    for tenth in range(10):
        for number in range(tenth * int(count) // 10, (tenth + 1) * int(count) // 10):
            if number % 10:
                stock_of(f"kettle {number}", number % 7 + 1)
            else:
                agentlog.log("checked a shelf", shelf=number)
        if tenth in (0, 9):
            print(processes.own_peak_megabytes(), flush=True)
    stock = stock_of("the last kettle", 0)
    print(time.process_time(), flush=True)
    print(stock["count"] + 1)


def server(requests: str, words: str, failing: str) -> None:
    """Requests with one tool call each, of which one in `failing` fails. Prints CPU times in milliseconds."""
    import agentlog

    began = time.process_time()
    agentlog.enable()
    lookup = agentlog.tool("lookup")(lambda number: {"id": number, "text": "row " * int(words)})
    start_up = time.process_time() - began
    times: list[list[float]] = [[], []]
    for number in range(1, int(requests) + 1):
        fails = number % int(failing) == 0
        # The whole process's time, so that a background thread's counts too.
        began = time.process_time()
        with contextlib.suppress(ValueError), agentlog.session("request", f"r{number}"):
            lookup(number)
            if fails:
                raise ValueError(number)
        times[fails].append(time.process_time() - began)
    ordinary, failed = times
    mean = sum(ordinary) / len(ordinary)
    print(*(1000 * each for each in (start_up, ordinary[0], mean, max(ordinary), max(failed, default=0))))


def decode(store: str) -> None:
    """The least that any reader must do. Prints its CPU time."""
    from pathlib import Path

    import msgspec

    began, decode_line = time.process_time(), msgspec.json.Decoder().decode
    for segment in Path(store).rglob("*.jsonl"):
        with segment.open("rb") as lines:
            deque(map(decode_line, lines), maxlen=0)
    print(time.process_time() - began)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
