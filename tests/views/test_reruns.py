"""A rerun differs in the ids that a provider or a framework makes up, which is no change."""

import pytest

from tests.model_server import Call, ModelServer, Say

AGENT = """
import os
from langchain.agents import create_agent
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore

def get_weather(city: str) -> str:
    "Gives the weather."
    return f"12 degrees in {city}"

index = InMemoryVectorStore.from_texts([os.environ["NOTE"]], DeterministicFakeEmbedding(size=4))
index.as_retriever().invoke("What to wear?")
create_agent("openai:gpt-4o-mini", [get_weather]).invoke({"messages": [("user", "Is Paris warm?")]})
"""
EXTRACTOR = """
import json, os, openai
messages = [{"role": "user", "content": os.environ["QUESTION"]}]
room = int(os.environ["ROOM"])
reply = openai.OpenAI().chat.completions.create(model="m", messages=messages, max_tokens=room)
json.loads(reply.choices[0].message.content)
"""


@pytest.mark.slow
def test_an_unchanged_agent_is_safe_and_another_document_is_not(project):
    for call_id, note in (
        ("call_Xk29fa", "Take a coat."),
        ("call_9bQw71", "Take a coat."),
        ("call_p0Lm33", "Hat."),
    ):
        with ModelServer(Say(calls=[Call("get_weather", {"city": "Paris"}, id=call_id)]), "No.") as model:
            project.launch(AGENT, NOTE=note, **model.environment)

    assert project.agentlog("validate", "latest~2", "latest~1").stdout.startswith("SAFE")
    assert "call_" not in project.agentlog("diff", "latest~2", "latest~1").stdout
    assert "Hat." in project.agentlog("validate", "latest~1", "latest", exits=1).stdout


@pytest.mark.parametrize(("question", "exits"), [("Give the total.", 0), ("Give the date.", 1)])
def test_a_fix_of_a_setting_is_accepted_if_the_model_is_asked_the_same(project, question, exits):
    with ModelServer('{"tot', '{"total": 41}') as model:
        project.launch(EXTRACTOR, exits=1, QUESTION="Give the total.", ROOM="3", **model.environment)
        project.launch(EXTRACTOR, QUESTION=question, ROOM="300", **model.environment)

    said = project.agentlog("validate", "latest~1", "latest", exits=exits).stdout
    assert ("too little evidence" in said) == bool(exits)
