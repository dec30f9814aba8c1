"""The chain that should repair a reply which does not parse is given it under the wrong name."""

from chores import amid_chores
from langchain_core.exceptions import OutputParserException
from langchain_core.output_parsers import PydanticOutputParser
from langchain_core.prompts import PromptTemplate
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class Wine(BaseModel):
    grape: str
    vintage: int


parser = PydanticOutputParser(pydantic_object=Wine)
REPAIR = PromptTemplate.from_template("This reply:\n{draft}\nwas refused: {complaint}\nWrite it again.")


def parse_or_repair(text):
    try:
        return parser.parse(text)
    except OutputParserException as error:
        repair = REPAIR | ChatOpenAI(model="json-mender") | parser
        return repair.invoke({"text": text, "complaint": str(error)})


def main():
    with amid_chores():
        reply = ChatOpenAI(model="label-reader").invoke("Give grape and vintage as JSON: Furmint, 2019.")
        print(parse_or_repair(reply.content).vintage)


main()
