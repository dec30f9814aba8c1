"""A pharmacy's chat endpoint answers with an agent and keeps each exchange in a database."""

import sqlite3

from chores import amid_chores, chores
from pydantic import BaseModel, ValidationError
from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool

agent = Agent(OpenAIChatModel("counter-assistant"), name="counter")
database = sqlite3.connect(":memory:")
database.execute("create table exchanges (chat text not null, asked text, said text)")


class Incoming(BaseModel):
    words: str
    chat: str | None = None


@tool
def parse_body(body):
    return Incoming.model_validate_json(body)


@tool
def keep_exchange(chat, asked, said):
    database.execute("insert into exchanges values (?, ?, ?)", (chat, asked, said))


def post(body):
    try:
        incoming = parse_body(body)
    except ValidationError:
        return 422, "The request needs words."
    history = []
    for asked, said in database.execute("select asked, said from exchanges where chat = ?", [incoming.chat]):
        history += [ModelRequest([UserPromptPart(asked)]), ModelResponse([TextPart(said)])]
    said = agent.run_sync(incoming.words, message_history=history).output
    keep_exchange(incoming.chat, incoming.words, said)
    return 200, said


def main():
    chores()
    print(post('{"chat": "web-31", "words": "Are you open on Sunday?"}'))
    print(post('{"chat": "web-31"}'))
    with amid_chores():
        print(post('{"words": "Do you stock travel sickness bands?"}'))


main()
