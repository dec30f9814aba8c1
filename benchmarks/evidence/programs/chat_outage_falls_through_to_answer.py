"""A chat call fails, the error is noted but the code goes on, and reads an answer that is not there."""

import openai
from chores import chores
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI

from agentlog import tool

prompt = ChatPromptTemplate.from_messages([("system", "You advise beekeepers."), ("user", "{question}")])
chain = prompt | ChatOpenAI(model="hive-adviser", max_retries=0) | StrOutputParser()


@tool
def chat_endpoint(question):
    try:
        return {"answer": chain.invoke({"question": question})}
    except openai.APIStatusError as error:
        return {"code": error.status_code, "notice": "the adviser is unavailable"}


def main():
    chores()
    questions = ["When do I add a super?", "How do I treat for mites in autumn?"]
    replies = [chat_endpoint(question) for question in questions]
    chores()
    for reply in replies:
        if "notice" in reply:
            print(reply["notice"])
        print(reply["answer"])


main()
