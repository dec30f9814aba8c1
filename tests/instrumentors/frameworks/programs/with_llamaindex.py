import os
from concurrent.futures import ThreadPoolExecutor

from cases import case, run_all
from llama_index.core import Settings, VectorStoreIndex
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.callbacks import CallbackManager
from llama_index.core.llms import ChatMessage, CompletionResponse, CustomLLM, LLMMetadata
from llama_index.core.llms.callbacks import llm_completion_callback
from llama_index.core.schema import TextNode
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Event, StartEvent, StopEvent, Workflow, step
from llama_index.embeddings.openai import OpenAIEmbedding
from llama_index.llms.openai import OpenAI

import agentlog
from agentlog_instrumentors.llamaindex import AgentlogLlamaIndexHandler, LlamaIndexInstrumentor

SERVER = {"api_base": os.environ["OPENAI_BASE_URL"], "max_retries": 0, "reuse_client": False}


def model():
    return OpenAI("gpt-4o-mini", **SERVER)


@agentlog.tool
def fetch(city):
    return 21


async def weather(city: str) -> dict:
    return {"city": city, "degrees": fetch(city)}


@agentlog.tool
def look_up_price(item: str) -> float:
    return 2.5


def stock(item: str) -> int:
    shelf = "B4"
    raise LookupError(f"no {item} on {shelf}")


def clerk(**options):
    tools = [weather, FunctionTool.from_defaults(look_up_price, name="price"), stock]
    return FunctionAgent(name="clerk", description="Sells.", tools=tools, llm=model(), **options)


TWO_TOOLS = "<weather city=Oslo> <price item=tea>"


@case
async def awaited():
    return str(await clerk(streaming=False).run(TWO_TOOLS))


@case
async def streamed():
    running = clerk().run(TWO_TOOLS)
    return sorted([type(event).__name__ async for event in running.stream_events()]), str(await running)


@case
async def swallowed():
    return str(await clerk().run("<stock item=tea>"))


@case
async def handed_off():
    triage = FunctionAgent(name="triage", description="Sorts.", llm=model(), can_handoff_to=["clerk"])
    team = AgentWorkflow([triage, clerk(can_handoff_to=[])], root_agent="triage")
    return str(await team.run("<handoff to_agent=clerk reason=sale> <price item=tea>"))


def index():
    nodes = [TextNode(id_="n1", text="Tides follow the moon.", metadata={"page": 3}, embedding=[1, 1, 1, 1])]
    return VectorStoreIndex(nodes, embed_model=OpenAIEmbedding(**SERVER))


@case
def queried():
    return str(index().as_query_engine(llm=model()).query("tides"))


@case
async def queried_async():
    return str(await index().as_query_engine(llm=model()).aquery("tides"))


@case
def queried_as_a_stream():
    answer = index().as_query_engine(llm=model(), streaming=True).query("tides")
    fetch("Oslo")
    return list(answer.response_gen)


@case
def read_in_another_thread():
    with ThreadPoolExecutor() as pool:
        pieces = pool.submit(model().stream_chat, [ChatMessage("tides")]).result()
    return [piece.delta for piece in pieces]


class Counted(Event):
    people: int


class Billing(Workflow):
    @step
    async def count(self, event: StartEvent) -> Counted:
        await model().acomplete("count")
        return Counted(people=event.people)

    @step
    def divide(self, event: Counted) -> StopEvent:
        people = event.people
        return StopEvent(10 // people)


@case
async def worked():
    return await Billing().run(people=2)


@case
async def crashed():
    return await Billing().run(people=0)


class Local(CustomLLM):
    @property
    def metadata(self):
        return LLMMetadata(model_name="local-1")

    @llm_completion_callback()
    def complete(self, prompt, formatted=False, **options):
        return CompletionResponse(
            text="It is 2.5.", raw={"usage": {"prompt_tokens": 30, "completion_tokens": 4}}
        )

    @llm_completion_callback()
    def stream_complete(self, prompt, formatted=False, **options):
        yield CompletionResponse(text="It", delta="It")
        yield CompletionResponse(text="It is.", delta=" is.")


@case
def without_an_sdk():
    return str(Local().chat([ChatMessage("How much is tea?")]))


@case
def streamed_without_an_sdk():
    pieces = Local().stream_complete("How much is tea?")
    model().complete("meanwhile")
    return [piece.delta for piece in pieces]


@case
def by_hand_too():
    Settings.callback_manager = CallbackManager([AgentlogLlamaIndexHandler()])
    return queried()


@case
def by_hand_alone():
    if agentlog.is_enabled():
        LlamaIndexInstrumentor().uninstrument()
    return by_hand_too()


run_all()
