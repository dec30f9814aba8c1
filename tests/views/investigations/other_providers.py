"""Batches, teams of agents, and the formats of other providers. Each fault has a sound look-alike."""

import json
import os

import httpx
from harness import Chat, adding_to, ask, complete, converse, reply_to, run_all

import agentlog

CASES = []
SERVER = os.environ["ANTHROPIC_BASE_URL"]
LABEL = {"calls": [["label", {"kind": "spam"}]]}
LABELS = [{"type": "function", "function": {"name": "label", "parameters": {"type": "object"}}}]
add = adding_to(CASES)


def post(path, turn, **body):
    return httpx.post(SERVER + path, json=body, headers={"x-turn": json.dumps(turn)})


def labels(texts):
    for text in texts:
        complete(LABEL, text, tools=LABELS)


add("one_label_for_many_texts", labels, [f"Win prize {n}" for n in range(5)])
add("one_text_again_and_again", labels, ["Win a prize"] * 5)
add("only_a_counter_differs", labels, [f"Step {n} of 9. Win a prize" for n in range(5)])
add("notes_grow_in_the_middle", labels, ["Notes:\n" + "seen\n" * n + "Go on." for n in range(5)])
add("history_in_one_message", labels, [f"Step {n}. You did: " + "label " * n for n in range(5)])


@CASES.append
def nudged_after_each_result(_):
    nudges = (f"Try again, {word}." for word in ("please", "now", "quickly", "at last", "once more"))
    converse(Chat(), *[ask()] * 5, trim=lambda history: [*history, {"role": "user", "content": next(nudges)}])


def on_bedrock(turn, **request):
    asked = [{"role": "user", "content": [{"text": "Label it."}]}]
    return post("/model/m/converse", turn, messages=asked, **request).json()


def loops_on_bedrock(choice):
    tools = [{"toolSpec": {"name": "label", "inputSchema": {"json": {"type": "object"}}}}]
    for _ in range(4):
        on_bedrock(LABEL, toolConfig={"tools": tools, "toolChoice": {choice: {}}})


def loops_on_gemini(mode):
    request = {
        "contents": [{"role": "user", "parts": [{"text": "Label it."}]}],
        "tools": [{"functionDeclarations": [{"name": "label"}]}],
        "toolConfig": {"functionCallingConfig": {"mode": mode}},
    }
    for _ in range(4):
        post("/v1beta/models/m:generateContent", LABEL, **request)


add("forced_on_bedrock", loops_on_bedrock, "any")
add("free_on_bedrock", loops_on_bedrock, "auto")
add("forced_on_gemini", loops_on_gemini, "ANY")
add("free_on_gemini", loops_on_gemini, "AUTO")


@CASES.append
def empty_message_without_an_id(_):
    body = {"output": {"message": {"role": "assistant", "content": []}}, "stopReason": "end_turn"}
    message = on_bedrock({"body": body})["output"]["message"]
    print(message["content"][0]["text"])


@CASES.append
def malformed_call_on_gemini(_):
    body = {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}
    post("/v1beta/models/m:generateContent", {"body": body}, contents=[{"parts": [{"text": "Hi"}]}])


def counts_late_shipments(tokens):
    said = complete(
        {"text": "That is a list.", "tokens_in": tokens}, "Give JSON.\n" + "It left on time. " * 2000
    )
    json.loads(said.choices[0].message.content)


add("cut_to_the_window", counts_late_shipments, 2048)
add("within_the_window", counts_late_shipments, 8192)


@CASES.append
def error_in_a_document(_):
    asked = [{"role": "user", "content": "Is it spam?"}]
    said = post("/v2/chat", LABEL, model="m", messages=asked, tools=LABELS).json()["message"]
    document = {"type": "document", "document": {"data": json.dumps({"error": "the database is down"})}}
    result = {"role": "tool", "tool_call_id": said["tool_calls"][0]["id"], "content": [document]}
    post("/v2/chat", {"text": "Sorry, I cannot."}, model="m", messages=[*asked, said, result], tools=LABELS)


def crew(stock, first, second):
    found = converse(Chat(), ask(), {"text": first}, tool=agentlog.tool("lookup")(lambda customer: stock))
    said = reply_to(f"Give the number to order. The clerk says: {found}", second)
    int(said)


add("first_agent_had_nothing", crew, [], "I could not find it.", "Unknown, as there is no stock level.")
add("first_agent_had_it", crew, [4], "There are 4 units.", "Order six units.")
add("empty_was_the_answer", crew, [], "There is nothing overdue.", "Low risk, so order none.")
add("input_was_withheld", crew, [4], "There are 4 units.", "I need the current stock count for that.")


def answers(order):
    said = [("user", "Give the total as a number."), ("assistant", "Let me see."), ("user", order)]
    reply = complete(
        {"text": "At least eight."}, messages=[{"role": who, "content": text} for who, text in said]
    )
    int(reply.choices[0].message.content)


add("made_to_answer", answers, "You have reached the maximum number of steps. Give the number now.")
add("free_to_answer", answers, "Once you have reached the maximum number of steps, give the number.")


def runs_code(error):
    get_order = agentlog.tool("get_order")(lambda: '{"total": 129.5, "currency": "EUR"}')
    asked, code = [{"role": "user", "content": "Give the total."}], "print(get_order().get('total'))"
    complete({"text": code}, messages=asked)
    get_order()
    asked += [
        {"role": "assistant", "content": code},
        {"role": "user", "content": f"Error:\n{error}\nNow retry."},
    ]
    said = complete({"text": "It is about 130 EUR."}, messages=asked)
    float(said.choices[0].message.content)


add("check_that_crashes", runs_code, "Check is_number failed with error: it takes no agent")
add("text_in_place_of_a_record", runs_code, 'Object {"total": 129.5, "currency": "EUR"} has no attribute get')


def retries(outages):
    @agentlog.tool
    def price(sku):
        if outages:
            raise outages.pop()
        return 10

    error = None
    for _ in range(2):
        try:
            price("A")
            break
        except TimeoutError as failure:
            error = failure
    raise error


add("old_error_raised", retries, [TimeoutError("slow")])
add("last_error_raised", retries, [TimeoutError("slow"), TimeoutError("slow")])


@CASES.append
def count_in_a_dict_of_its_own(_):
    stats, said = {}, complete({"text": "Hello there."}).choices[0].message.content
    stats["chars"] += len(said)


run_all(CASES, [Chat])
