"""An agent's first tool call works, and something plain goes wrong with the second."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pydantic
from harness import OPENAI, SYSTEM, Chat, ask, complete, converse, run_all

import agentlog

CASES = []
SORRY = "I am sorry, I could not work that out."
AT_THE_END = threading.Event()


@agentlog.tool("lookup")
def sound(customer):
    return {"customer": customer, "parent": "C-2041"}


def agent(api, second, *rest, asks_for="C-2041", write=json.dumps, run=lambda work: work()):
    history, tools = [{"role": "user", "content": "What does the parent of C-1002 owe?"}], [sound, second]
    for turn in (ask(), ask({"customer": asks_for}), *rest):
        said, text, calls = api.send({"x-turn": json.dumps(turn)}, SYSTEM, history)
        history += said
        for call_id, arguments in calls:
            given, tool = json.loads(arguments), tools.pop(0)
            result = run(lambda tool=tool, given=given: tool(**given))
            history.append(api.result(call_id, write(result) if not tools else json.dumps(result)))
    return text


def expect_a_sum(answer):
    if "euros" not in answer:
        raise ValueError("the answer has no sum")


@CASES.append
def bug_in_the_tool(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        return LEDGER  # noqa: F821

    agent(api, lookup)


@CASES.append
def wrapped_refusal(api):
    refusal = {"status": 400, "message": "No tool output found for function call call_1."}
    try:
        said, _, _ = api.send({"x-turn": json.dumps(ask())}, SYSTEM, [{"role": "user", "content": "Hello"}])
        api.send({"x-turn": json.dumps(refusal)}, SYSTEM, [{"role": "user", "content": "Hello"}, *said])
    except Exception as error:
        raise RuntimeError("could not handle the ticket") from error


@CASES.append
def record_sent_in_place_of_text(api):
    message = "Invalid type for 'messages[5].content': expected one of a string or array, but got an object."
    agent(api, sound, {"status": 400, "message": message}, write=dict)


@CASES.append
def id_that_was_made_up(api):
    missing = agentlog.tool("lookup")(lambda customer: {"error": "not found"})
    expect_a_sum(agent(api, missing, {"text": "I could not find it."}, asks_for="C-7777"))


@CASES.append
def outage_in_a_result(api):
    down = agentlog.tool("lookup")(lambda customer: {"error": "the ledger returned 503"})
    expect_a_sum(agent(api, down, {"text": "I could not find it."}))


@CASES.append
def error_page_in_a_result(api):
    page = "<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>"
    json.loads(agent(api, agentlog.tool("lookup")(lambda customer: page), {"text": SORRY}))


@CASES.append
def page_whose_title_has_a_number(api):
    page = "<html><head><title>401(k) contribution limits</title></head></html>"
    agent(api, agentlog.tool("lookup")(lambda customer: page), {"text": "It is 23,500."})


@CASES.append
def missing_argument_then_an_apology(api):
    json.loads(converse(api, ask(), ask({"client": "C-2041"}), {"text": SORRY}))


@CASES.append
def no_result_then_no_json(_):
    messages, required = [{"role": "user", "content": "What is owed?"}], {"type": "json_object"}
    asked = complete(ask(), messages=messages).choices[0].message
    result = agentlog.tool("lookup")(lambda customer: None)("C-1002")
    messages += [asked, Chat().result(asked.tool_calls[0].id, str(result))]
    json.loads(
        complete({"text": SORRY}, messages=messages, response_format=required).choices[0].message.content
    )


@CASES.append
def outage_that_is_raised_anew(api):
    def reword(error):
        return RuntimeError(f"OpenAIException - {error.body['message']}")

    try:
        agent(
            api, sound, {"status": 500, "message": "The server had an error while processing your request."}
        )
    except openai.APIError as error:
        raise reword(error)  # noqa: B904


@CASES.append
def tool_that_outlasts_the_wait(api):
    waits, began = iter([None, 0.05]), threading.Event()

    def in_a_thread(work):
        future, limit = ThreadPoolExecutor().submit(work), next(waits)
        if limit:
            began.wait()
        return future.result(timeout=limit)

    agent(api, agentlog.tool("lookup")(lambda customer: began.set() or AT_THE_END.wait()), run=in_a_thread)


@CASES.append
def unknown_tool(_):
    def choose(name):
        offered = [{"type": "function", "function": {"name": "lookup"}}]
        reply = complete(ask(name=name), messages=[{"role": "user", "content": "Go on."}], tools=offered)
        return [(one.function.name, one.function.arguments) for one in reply.choices[0].message.tool_calls]

    tools = {"lookup": sound}
    for asked in ("lookup", "locate_parent"):
        for name, arguments in choose(asked):
            result = tools[name](**json.loads(arguments))
    return result


@CASES.append
def typed_reply_that_is_cut(_):
    turn = {"x-turn": json.dumps({"text": '{"city": "Ly', "cut": True})}
    form = pydantic.create_model("Place", city=str)
    OPENAI.responses.parse(model="m", input="Where is it?", text_format=form, extra_headers=turn)


run_all(CASES, [Chat])
AT_THE_END.set()
