"""A seeded eval of a refund agent, with planted causes of failure and harmless noise.

As a program, it records each eval that its argument lists, and prints why each task failed.
"""

import contextlib
import json
import random
import sys
from collections.abc import Callable
from typing import Any

import agentlog

CHANCE = "chance"
Data = dict[str, Any]

ODDITIES: dict[str, Callable[[Data, Data, random.Random], object]] = {
    "comma": lambda order, _, rng: order.update(total=f"{rng.uniform(1_000, 90_000):,.2f}"),
    "number": lambda order, _, rng: order.update(total=round(rng.uniform(5, 900), 2)),
    "no items": lambda order, _, __: order.update(items=[]),
    "no currency": lambda order, _, __: order.pop("currency"),
    "archived": lambda order, _, __: order.update(status="archived"),
    "heavy": lambda order, _, rng: order.update(grams=rng.randint(30_000, 60_000)),
    "null price": lambda order, _, __: order["items"].append({"sku": "gift", "price": None}),
    "no email": lambda _, customer, __: customer.update(email=None),
    "in debt": lambda _, customer, rng: customer.update(balance=-rng.randint(1, 500)),
    "accent": lambda _, customer, rng: customer.update(name=rng.choice(["Zoë", "José", "Åsa", "Nuño"])),
}
ERRORS = ("timeout", "error result", "crash")
CAUSES = (*ODDITIES, *ERRORS)
SURVIVAL = 0.1
"""The share of tasks that meet an oddity and pass all the same."""


def make_order(number: int, rng: random.Random) -> Data:
    order = {
        "id": number,
        "total": f"{rng.uniform(5, 900):.2f}",
        "currency": rng.choice(["USD", "EUR", "GBP"]),
        "status": rng.choice(["open", "paid", "shipped"]),
        "grams": rng.randint(50, 29_000),
        "note": rng.choice([None, "", "leave at door", "ring twice!", "gift", "gift", "gift", "gift"]),
        "items": [
            {"sku": f"s{rng.randint(1, 40)}", "price": rng.randint(1, 99)} for _ in range(rng.randint(1, 3))
        ],
    }
    return order | ({"coupon": "SPRING"} if rng.random() < 0.1 else {})


def make_customer(rng: random.Random) -> Data:
    name = rng.choice(["Ann", "Bo", "Cy", "Dee", "Eli", "Fay", "O'Neil", "Mary-Jo"])
    tier = rng.choices(["basic", "plus", "gold"], [12, 6, 1])[0]
    return {
        "name": name,
        "email": f"u{rng.randint(1, 9999)}@example.com",
        "tier": tier,
        "balance": rng.randint(0, 500),
    }


def call(name: str, argument: int, result: object, error: Exception | None = None) -> None:
    with agentlog.tool_call(name, {"key": argument}) as step:
        if error:
            raise error
        step["result"] = result


def attempt(number: int, cause: str | None, fails: bool, apologises: bool, rng: random.Random) -> str:
    order, customer = make_order(number, rng), make_customer(rng)
    if cause in ODDITIES:
        ODDITIES[cause](order, customer, rng)
    # Errors that do no harm: a cache miss, and a call that works when it is made again.
    with contextlib.suppress(KeyError):
        call("cache", number, "hit", KeyError(number) if rng.random() < 0.25 else None)
    if rng.random() < 0.05:
        with contextlib.suppress(ConnectionError):
            call("get_order", number, None, ConnectionError("reset by peer"))
    try:
        call(
            "get_order",
            number,
            order,
            TimeoutError(f"order {number} timed out") if cause == "timeout" else None,
        )
    except TimeoutError:
        return ""
    call("get_customer", number, {"error": f"no customer {number}"} if cause == "error result" else customer)
    if cause == "crash":
        raise LookupError(f"no policy for order {number}")
    with agentlog.llm_call("stand-in", f"Refund order {number}") as model:
        is_stuck = fails and cause is not None and apologises
        reply = "Sorry, I cannot do that" if is_stuck else f"Refunded {rng.uniform(5, 900):.2f}"
        model["response"] = reply
    return reply


def evaluate(seed: int, size: int, causes: int, noise: float, order: int = 0) -> dict[str, str]:
    """Why each failed task failed. Each cause is in 8% of 50 tasks, or in 2% to 6% of more.

    Another `order` runs the same tasks in another order, with other failures by chance.
    """
    rng, truth = random.Random(seed), {}
    planted: list[str | None] = []
    for name in rng.sample(CAUSES, causes):
        planted += [name] * max(4, round(size * rng.uniform(0.02, 0.06)))
    planted += [None] * (size - len(planted))
    rng.shuffle(planted)
    luck = random.Random(f"{seed} {order}")
    for number in luck.sample(range(size), size):
        cause, own = planted[number], random.Random(f"{seed} task {number}")
        is_caused = cause in ERRORS or (cause is not None and own.random() > SURVIVAL)
        fails = is_caused or luck.random() < noise
        with contextlib.suppress(LookupError), agentlog.session("refunds", f"task-{number}"):
            reply = attempt(number, cause, is_caused, seed % 2 == 1, own)
            agentlog.outcome(not fails, got=reply)
        if fails:
            truth[f"task-{number}"] = cause or CHANCE
    return truth


def main() -> None:
    found = []
    for arguments in json.loads(sys.argv[1]):
        with agentlog.session("eval") as session:
            found.append({"session": session, "truth": evaluate(*arguments)})
    print(json.dumps(found))


if __name__ == "__main__":
    main()
