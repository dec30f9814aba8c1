"""Streamed and concurrent replies, and conversations that the provider holds."""

import pytest

from agentlog.analysis.exchanges import new_input
from agentlog.views.why import why
from tests.views import investigating

JOINED_BADLY = ("undetermined", "value_rejected", "held sound JSON, but the program parsed other text")
# The fault, its kind, and words of the reason.
EXPECTED = {
    "appends_none": JOINED_BADLY,
    "joins_with_commas": JOINED_BADLY,
    "keeps_the_last_piece_of_a_call": JOINED_BADLY,
    "joins_broken_json": ("model", "value_rejected", "could not use"),
    "id_from_the_first_turn": ("undetermined", None, "cannot tell"),
    "id_from_no_turn": ("model", "invented_id", "it wrote C-2001"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("streams"), "streams_and_chains.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_answers_only_for_what_it_wrote_and_knew(recorded, name):
    investigating.check(investigating.session(recorded, f"{name}.Chat"), "kind", EXPECTED[name])


def test_of_equal_replies_at_once_the_failed_tasks_own_is_the_origin(recorded):
    run = investigating.session(recorded, "equal_replies_at_once.Chat")
    traced = [one["step"] for one in why(run)["evidence"] if "came from here" in one["text"]]
    assert [new_input(step) for step in run.steps if step.number in traced] == [["The app crashes"]]


CHAT = """
    import openai
    client = openai.OpenAI()
    ada, bo = (client.responses.create(model="m", input=f"I am {{name}}.") for name in ("Ada", "Bo"))
    client.responses.create(model="m", input="Who am I?", previous_response_id={})
"""


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("ada.id", "SAFE"),
        ("bo.id", 'request.continues: "turn 1: I am Ada." → "turn 1: I am Bo."'),
        ("openai.omit", 'request.continues: "turn 1: I am Ada." → (absent)'),
    ],
)
def test_validate_compares_the_conversation_that_a_request_continues(project, model, before, said):
    for source in (CHAT.format("ada.id"), CHAT.format(before)):
        project.launch(source, **model.environment)
    assert said in project.agentlog("validate", "latest~1", "latest", exits=int(said != "SAFE")).stdout
