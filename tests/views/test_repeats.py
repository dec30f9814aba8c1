"""A context prints a long text once, and still shows where two such texts differ."""

import pytest
from langchain_core.messages import AIMessage

from agentlog.views.context.plan import BRIEF_ROOM, render_context
from agentlog.views.context.step_lines import step_line
from tests.views.chats import Chat
from tests.views.recordings import Script, error, lines_of

LEASE = (
    "The tenant shall keep the premises in good repair, shall not sublet without written consent, "
    "and shall pay the rent on the first working day of each month by bank transfer."
)


def test_an_argument_that_many_calls_get_is_printed_once():
    run = Script()
    for rule in ("pets", "noise", "deposit"):
        run.tool("check", {"rule": rule}, doc=LEASE)
    context = render_context(run.recording, 4000)

    assert (context.count("shall not sublet"), context.count("(as in step 1)")) == (1, 2)


def test_a_template_is_printed_once_and_what_fills_it_each_time():
    chat, tickets = Chat(), ("late parcel", "wrong size", "rude courier")
    for ticket in tickets:
        chat.messages.clear()
        chat.ask(f"{LEASE}\nTicket: {ticket}", "4")
    context = render_context(chat.recording, 4000)

    assert context.count("shall not sublet") == 1
    assert all(f"Ticket: {ticket}" in context for ticket in tickets)


def test_a_result_is_not_printed_again_as_a_message():
    chat = Chat()
    for topic in ("rent", "repairs"):
        chat.use("policy", LEASE, question=topic, topic=topic)
    chat.ask(None, "On the first working day.")

    assert render_context(chat.recording, 4000).count("shall not sublet") == 1


def test_a_local_is_not_printed_again_as_an_argument(project):
    project.launch(f"import agentlog\nlease = {LEASE!r}\nagentlog.tool('count')(len)(lease) / 0", exits=1)

    assert project.agentlog("context").stdout.count("shall not sublet") == 1


def test_a_text_that_was_cut_shows_where_it_ends():
    run = Script()
    run.tool("read", LEASE)
    run.tool("sign", True, doc=LEASE.removesuffix(" by bank transfer."))

    assert lines_of(render_context(run.recording, 4000), "tool")[1]["args"]["doc"]["v"].endswith("each month")


def test_results_that_differ_past_the_cut_are_not_called_equal():
    run = Script()
    for days in (30, 90):
        run.tool("read", LEASE * 40 + f" Notice is {days} days.", tenant=days)

    assert "as in step" not in render_context(run.recording, 500)


def test_a_step_with_two_such_texts_stands_only_for_what_they_share():
    run, draft = Script(), f"{LEASE} INTERNAL: do not renew."
    run.tool("strip_notes", LEASE, text=draft)
    run.tool("mail", True, text=draft)

    assert lines_of(render_context(run.recording, 4000), "tool")[1]["args"]["text"]["v"].endswith(
        "do not renew."
    )


@pytest.mark.parametrize(("second", "text"), [("copy", LEASE), ("read", "-" * 130)])
def test_another_tools_result_and_a_text_that_costs_little_stay(second, text):
    run = Script()
    run.tool("read", text)
    run.tool(second, text, page=2)

    assert render_context(run.recording, 4000).count(text) == 2


def test_a_call_whose_line_would_repeat_an_earlier_one_only_names_it():
    chat = Chat()
    for reply in ("Sunny, with a light wind.", "Rainy, with a strong wind.", "Sunny, with a light wind."):
        chat.messages = []
        chat.ask("How is the weather in Oslo today?", reply)
    lines = lines_of(render_context(chat.recording, 4_000), "llm")
    assert [line.get("same_as") for line in lines] == [None, None, 1]


def test_a_document_is_printed_once_however_many_locals_hold_it():
    run = Script()
    run.fail(error(values={"hits": [LEASE], "prompt": f"Answer from this.\n[1] {LEASE}\nQ: May I sublet?"}))
    context = run.context()

    assert (context.count("shall not sublet"), context.count("(as above)")) == (1, 1)
    assert "Q: May I sublet?" in context


def test_instructions_after_each_document_are_printed_once():
    chat = Chat()
    for ticket in ("late parcel", "wrong size", "rude courier"):
        chat.messages.clear()
        chat.ask(f"Ticket: {ticket}\n{LEASE}", "4")
    context = render_context(chat.recording, 4000)

    assert (context.count("shall not sublet"), context.count("Ticket: ")) == (1, 3)


def test_a_very_long_message_does_not_fill_the_budget():
    chat = Chat(system=" ".join(f"Rule {number} holds." for number in range(800)))
    chat.ask("Hello.", "Hi.")

    assert 3_000 < len(render_context(chat.recording, 8000)) < 4_000


def test_a_long_text_is_cut_around_what_the_error_quotes():
    run, template = Script(), f'{LEASE * 3} Reply like {{"summary": "..."}}'
    run.fail(error("KeyError", "'\"summary\"'", values={"FINAL": template}, code="FINAL.format()"))

    assert 'like {"summary"' in lines_of(run.context(150), "error")[0]["locals"]["FINAL"]["v"]


def test_a_langchain_message_is_shown_without_its_metadata():
    run, usage = Script(), {"model_name": "m", "token_usage": {"total_tokens": 9}}
    said = AIMessage("Thirty days.", id="run-1", response_metadata=usage)
    run.fail(error(values={"state": {"messages": [said]}}))

    state = lines_of(run.context(), "error")[0]["locals"]["state"]["v"]
    assert state == {"messages": [{"content": "Thirty days.", "type": "ai", "…": 7}]}


def test_an_error_that_was_logged_keeps_its_middle_in_a_brief_line():
    run, example = Script(), {"question": "What is the capital of France?", "answer": "Paris"}
    said = f"Error for {example}: no attribute 'label'. Set `provide_traceback=True` for traceback."
    step = run.step("log", said)
    step.first.fields = {"level": "ERROR"}

    assert "no attribute 'label'" in step_line(step, run.recording.session, BRIEF_ROOM)["msg"]


def test_two_texts_that_differ_in_the_middle_are_told_apart_each_time():
    run, letters = (
        Script(),
        {name: f"{LEASE} We {name} it. {LEASE.upper()}" for name in ("approve", "decline")},
    )
    run.tool("spell_check", True, first=letters["decline"], second=letters["approve"])
    run.tool("pick", "a", a=letters["approve"], b=letters["decline"])
    shown = lines_of(run.context(), "tool")[1]["args"]

    assert ("approve" in shown["a"]["v"], "decline" in shown["b"]["v"]) == (True, True)
