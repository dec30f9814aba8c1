"""A reasoning model puts its think tags before the JSON that a parser waits for."""

from chores import amid_chores
from langchain_core.output_parsers import PydanticOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class Profile(BaseModel):
    summary: str
    years: int


def main():
    parser = PydanticOutputParser(pydantic_object=Profile)
    prompt = ChatPromptTemplate([("system", "{format}"), ("user", "{cv} /no_think")])
    chain = prompt | ChatOpenAI(model="cv-reader") | parser
    with amid_chores():
        print(chain.invoke({"format": parser.get_format_instructions(), "cv": "Welder since 2022."}))


main()
