"""A middleware narrows the answer to one of two forms, yet the model is offered both and takes the other."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class RoughGuess(BaseModel):
    remark: str


class FirmQuote(BaseModel):
    pounds: int


FORMS = ToolStrategy(RoughGuess | FirmQuote)


@wrap_model_call
def firm_quotes_only(request, handler):
    return handler(request.override(response_format=ToolStrategy(FirmQuote)))


@wrap_model_call
def bind_forms(request, handler):
    return handler(request.override(response_format=FORMS if request.response_format else None))


def main():
    middleware = [firm_quotes_only, bind_forms]
    agent = create_agent(ChatOpenAI(model="thatcher"), response_format=FORMS, middleware=middleware)
    with amid_chores():
        state = agent.invoke({"messages": [("user", "What would a new ridge of nine metres cost?")]})
        print(state["structured_response"].pounds)


main()
