"""Programs whose tools, models and numbers are not English or American."""

import pytest

from agentlog.views.why import why
from tests.model_server import Fail, call
from tests.views.recordings import Script, lines_of
from tests.views.test_application_shapes import crash

TURN = """
@agentlog.tool
def rate(pair):
    return {result}

create, messages = openai.OpenAI().chat.completions.create, [dict(role="user", content="EURUSD as JSON")]
asked = create(model="m", messages=messages).choices[0].message
told = dict(role="tool", tool_call_id=asked.tool_calls[0].id, content={wording}(rate("EURUSD")))
text = create(model="m", messages=[*messages, asked, told]).choices[0].message.content
json.loads(text)
"""


def verdict(project, result, answer, wording="str"):
    crash(project, TURN.format(result=result, wording=wording), call("rate", pair="EURUSD"), answer)
    found = why(project.recording)
    return found["fault"], found.get("name")


@pytest.mark.parametrize(
    ("told", "answer"),
    [("Fehler: Kursdienst nicht erreichbar", "Leider ging das nicht."), ("错误\uff1a无法连接", "抱歉。")],
)
def test_a_tools_error_is_known_in_other_languages(project, told, answer):
    assert verdict(project, repr(told), answer)[1] == "rate"


def test_a_model_is_not_blamed_for_a_sentence_that_may_be_an_apology(project):
    assert verdict(project, repr("Palvelu ei vastaa"), "En valitettavasti saanut kurssia.")[0] != "model"


def test_a_model_is_blamed_for_english_prose_after_a_sound_result(project):
    assert verdict(project, repr("1.08 dollars"), "The rate is 1.08 dollars.") == ("model", "m")


def test_a_dataclass_can_report_a_failure(project):
    result = 'dataclasses.make_dataclass("Result", ["ok", "message"])(False, "service unreachable")'
    assert verdict(project, result, "Sorry, I could not get the rate.")[1] == "rate"


def test_an_overflow_is_tied_to_a_result_that_was_escaped_twice(project):
    refusal = Fail(400, "This model's maximum context length is 8192 tokens.")
    assert verdict(project, '{"text": "Zölle für Güter. " * 4000}', refusal, "json.dumps")[1] == "rate"


@pytest.mark.parametrize("marks", [",.", ".,"])
def test_an_outlier_is_found_whatever_groups_its_digits(marks):
    script = Script()
    for n in range(20):
        amount = f"{(20.5 + n / 10) * (100 if n == 4 else 1):,.2f}".translate(str.maketrans(",.", marks))
        script.tool("sales", f"Sales were {amount} today", shop=n)
    odd = {line["step"]: line["odd"] for line in lines_of(script.context()) if "odd" in line}
    assert odd == {5: "2090, the other 19 calls gave 20.5 to 22.4"}


def test_numbers_that_a_comma_parts_in_a_row_are_no_outlier():
    script = Script()
    for n in range(20):
        script.tool("sales", f"north,{n + 1},{95 + n % 2 if n != 4 else 101}", shop=n)
    assert not any("odd" in line for line in lines_of(script.context()))


@pytest.mark.parametrize(
    "texts",
    [
        ["1,25 kg", "1,3 kg", "1,275 kg", "1,2 kg", "1,5 kg", "1,45 kg"],
        ["at (410,220)", "at (402,95)", "at (395,240)", "at (420,210)", "at (411,230)", "at (399,215)"],
    ],
)
def test_a_comma_means_the_same_in_each_result_of_a_tool(texts):
    script = Script()
    for n, text in enumerate(texts):
        script.tool("measure", text, item=n)
    assert not any("odd" in line for line in lines_of(script.context()))


@pytest.mark.parametrize("result", ["Fehler: 0, Warnungen: 2", {"slope": 1.9, "error": 0.03}])
def test_a_count_or_a_measure_of_error_is_no_failure(result):
    script = Script()
    script.tool("check", result)
    assert not any("odd" in line for line in lines_of(script.context()))
