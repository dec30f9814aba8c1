import contextlib
import json

from harness import RECORD, SYSTEM, Chat, ask, converse, lookup, run_all

import agentlog

ANSWER = {"text": "The balance is fine."}
PROSE = {"text": "I could not find the balance."}
CASES, ONCE = [], []


def crash_elsewhere():
    sizes = {"small": 1}
    return sizes["large"]


def flaky(failures):
    @agentlog.tool("lookup")
    def attempt(customer):
        if failures and failures.pop():
            raise LookupError("the index is rebuilding")
        return dict(RECORD)

    return attempt


@CASES.append
def healthy(api):
    converse(api, ask(), ANSWER, ask({"customer": "C-7"}), ANSWER)


@CASES.append
def result_dropped(api):
    json.loads(converse(api, ask(), PROSE, write=lambda result: None))


@CASES.append
def result_cut(api):
    converse(api, ask(), ANSWER, write=lambda result: json.dumps(result)[:40])


@CASES.append
def result_altered(api):
    answer = converse(api, ask(), ANSWER, write=lambda result: str(result | {"balance": 12.34}))
    if "1234" not in answer:
        raise RuntimeError("the amount is wrong")


@CASES.append
def system_gone(api):
    json.loads(converse(api, ask(), ask({"customer": "C-7"}), PROSE, systems=[SYSTEM, None, None]))


@CASES.append
def template(api):
    float(converse(api, ask(), PROSE, question="What does {customer_name} owe?"))


@CASES.append
def unknown_tool(api):
    converse(api, ask(name="look_up_customer"))


@CASES.append
def against_schema(api):
    converse(
        api, ask({"customer": 1002}), tool=agentlog.tool(lambda customer: customer.strip(), name="lookup")
    )


@CASES.append
def tool_fails(api):
    json.loads(converse(api, ask(), PROSE, tool=flaky([True])))


@CASES.append
def prose_for_json(api):
    json.loads(converse(api, ask(), PROSE))


@CASES.append
def reply_cut(api):
    json.loads(converse(api, {"text": '{"balance": 12', "cut": True}))


@CASES.append
def serialised(api):
    wrapped = (lambda result: f"Result: {result}", lambda result: json.dumps({"output": json.dumps(result)}))
    for number, write in enumerate((str, lambda result: json.dumps(result, indent=2), *wrapped)):
        converse(api, ask({"customer": f"C-{number}"}), ANSWER, write=write)
    crash_elsewhere()


@CASES.append
def trimmed(api):
    converse(api, ask(), ANSWER, ask({"customer": "C-7"}), ANSWER, trim=lambda history: history[-3:])
    crash_elsewhere()


@CASES.append
def sub_agent(api):
    @agentlog.tool("lookup")
    def delegate(customer):
        converse(api, ANSWER, systems=[None], question=f"Who is {customer}?")
        return converse(api, ANSWER, systems=["You audit."], question=f"Check {customer}.")

    converse(api, ask(), ANSWER, tool=delegate, systems=[SYSTEM, "You are now the cashier."])
    crash_elsewhere()


@CASES.append
def retried(api):
    converse(api, ask({"customer": 7}), ask(), ask(), ANSWER, tool=flaky([False, True, True]))
    crash_elsewhere()


@ONCE.append
def unrelated(api):
    answer = converse(api, ANSWER, question="Greet {user}.")
    crash_elsewhere()
    return answer


@ONCE.append
def looping(api):
    converse(api, *[ask()] * 5)
    raise RuntimeError("too many turns")


@ONCE.append
def looping_without_results(api):
    converse(api, *[ask()] * 5, write=lambda result: "")
    raise RuntimeError("too many turns")


@ONCE.append
def history_never_grows(api):
    converse(api, *[ask()] * 5, trim=lambda history: history[:1])
    raise RuntimeError("too many turns")


@ONCE.append
def failure_swallowed(api):
    record = None
    with contextlib.suppress(LookupError):
        record = flaky([True])("C-1")
    return record["name"]


@ONCE.append
def odd_result(api):
    find = agentlog.tool(lambda number: None if number == 6 else {"name": f"n{number}"}, name="find")
    for number in range(9):
        customer = find(number)
        print(customer["name"])


@ONCE.append
def broken_invariant(api):
    lookup("C-1")
    agentlog.invariant(False, "ledger", "debits equal credits")


@ONCE.append
def provider_down(api):
    converse(api, {"status": 500}, question="Greet {user}.")


run_all(CASES)
run_all(ONCE, [Chat])
