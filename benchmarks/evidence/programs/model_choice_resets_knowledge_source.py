"""Nothing raises: choosing a model after a knowledge source drops the source, and nothing is retrieved."""

from chores import chores
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_openai import ChatOpenAI

from agentlog import tool

SOURCES = {"marina-rules": "Visiting boats may stay for 72 hours."}
DEFAULTS = {"model": "harbour-small", "source": None}
PROMPT = ChatPromptTemplate.from_template("Context: {context}\nQuestion: {question}")


@tool
def pick_source(settings, source):
    return settings | {"source": source}


@tool
def pick_model(settings, model):
    return DEFAULTS | {"model": model}


def gather_context(request):
    return SOURCES[request["source"]] if request["source"] else ""


def main():
    chores()
    settings = pick_source(DEFAULTS, "marina-rules")
    settings = pick_model(settings, "harbour-large")
    chores()
    chain = RunnablePassthrough.assign(context=gather_context) | PROMPT | ChatOpenAI(model=settings["model"])
    print(chain.invoke({"question": "How long may a visitor moor?", "source": settings["source"]}).text)


main()
