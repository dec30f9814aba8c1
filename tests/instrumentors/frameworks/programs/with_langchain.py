from typing import TypedDict

import openai
from cases import case, run_all
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.language_models.fake_chat_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

import agentlog
from agentlog_instrumentors.langchain import AgentlogCallbackHandler, LangChainInstrumentor

client = openai.OpenAI()


def model():
    return ChatOpenAI(model="gpt-4o-mini", http_socket_options=())


def ask_directly(text):
    messages = [{"role": "user", "content": text}]
    return client.chat.completions.create(model="gpt-4o", messages=messages).choices[0].message.content


@agentlog.tool
def fetch(city):
    return 21


@tool
def weather(city: str) -> dict:
    """The weather."""
    return {"city": city, "degrees": fetch(city)}


@tool("price")
@agentlog.tool
def look_up_price(item: str) -> float:
    """A price."""
    return 2.5


@tool
def stock(item: str) -> int:
    """The stock."""
    shelf = "B4"
    raise ToolException(f"no {item} on {shelf}")


stock.handle_tool_error = True


@tool
def research(topic: str) -> str:
    """Asks another agent."""
    return create_agent(model(), name="researcher").invoke({"messages": topic})["messages"][-1].content


def agent(llm=None):
    return create_agent(llm or model(), [weather, look_up_price, stock, research], name="clerk")


TWO_TOOLS = {"messages": "<weather city=Oslo> <price item=tea>"}


def said(state):
    return [message.content for message in state["messages"]]


@case
def invoked():
    return said(agent().invoke(TWO_TOOLS))


@case
async def awaited():
    return said(await agent().ainvoke(TWO_TOOLS))


@case
def streamed():
    return sorted(chunk.content for chunk, _ in agent().stream(TWO_TOOLS, stream_mode="messages"))


@case
async def streamed_async():
    return sorted([event["event"] async for event in agent().astream_events(TWO_TOOLS)])


@case
def by_hand_too():
    assert isinstance(AgentlogCallbackHandler(), BaseCallbackHandler)
    return said(agent().invoke(TWO_TOOLS, {"callbacks": [AgentlogCallbackHandler()]}))


@case
def by_hand_alone():
    if was_on := agentlog.is_enabled():
        LangChainInstrumentor().uninstrument()
    state = agent().invoke(TWO_TOOLS, {"callbacks": [AgentlogCallbackHandler()]})
    RunnableLambda(str).invoke("unseen")
    if was_on:
        LangChainInstrumentor().instrument()
    return said(state)


@case
def swallowed():
    return said(agent().invoke({"messages": "<stock item=tea>"}))


@case
def delegated():
    return said(agent().invoke({"messages": "<research topic=tides>"}))


def chain(llm):
    return ChatPromptTemplate.from_template("{topic}") | llm | StrOutputParser()


@case
def reader_of_a_stream():
    fetched = None
    for _ in chain(model()).stream({"topic": "tides"}):
        fetched = fetched or fetch("Oslo")
    return fetched, ask_directly("after")


@case
async def batched():
    return await (RunnableLambda(ask_directly) | RunnableLambda(fetch)).abatch(["a", "b"])


class State(TypedDict):
    total: int


def graph(*nodes):
    builder = StateGraph(State).add_sequence(nodes).add_edge(START, nodes[0].__name__)
    return builder.compile(InMemorySaver(), name="billing").with_config(thread_id="1")


def count(state):
    ask_directly("count")
    return {"total": 0}


def divide(state):
    people = state["total"]
    return {"total": 10 // people}


def approve(state):
    return {"total": interrupt("how much?")}


@case
def crashed():
    return graph(count, divide).invoke({"total": 3})


@case
async def interrupted():
    billing = graph(approve)
    await billing.ainvoke({"total": 1})
    return await billing.ainvoke(Command(resume=7))


@case
def with_tasks():
    @task
    def measure(city):
        return fetch(city)

    @entrypoint()
    def survey(cities):
        return [future.result() for future in [measure(city) for city in cities]]

    return survey.invoke(["Oslo", "Rome"])


@case
def left_early():
    for _ in graph(count, divide).stream({"total": 3}):
        break
    return fetch("Oslo")


@case
def without_an_sdk():
    usage = {"input_tokens": 30, "output_tokens": 4, "total_tokens": 34}
    asking = AIMessage("", tool_calls=[{"name": "price", "args": {"item": "tea"}, "id": "c1"}])

    class Local(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    llm = Local(messages=iter([asking, AIMessage("It is 2.5.", usage_metadata=usage)]))
    return said(agent(llm).invoke({"messages": "How much is tea?"}))


@case
async def streamed_without_an_sdk():
    return [
        ask_directly(piece)
        async for piece in chain(FakeListChatModel(responses=["a"])).astream({"topic": "x"})
    ]


@case
def failed_without_an_sdk():
    return list(FakeListChatModel(responses=["ab"], error_on_chunk_number=1).stream("x"))


@case
async def with_anthropic():
    return said(await agent(ChatAnthropic(model="claude-haiku-4-5")).ainvoke(TWO_TOOLS))


class Shelf(BaseRetriever):
    def _get_relevant_documents(self, query):
        return [Document("Tides follow the moon.", metadata={"page": 3})]


@case
def retrieved():
    return Shelf().invoke("tides")


run_all()
