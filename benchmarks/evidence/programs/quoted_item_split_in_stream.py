"""Nothing raises: a streamed list loses an item's opening quote, and one dish is put on the menu as two."""

import logging

from chores import amid_chores
from langchain_core.output_parsers import CommaSeparatedListOutputParser
from langchain_openai import ChatOpenAI

from agentlog import tool


@tool
def deliveries(day):
    return ["leeks", "cod", "plums"]


@tool
def print_menu(dishes):
    return " / ".join(dish.strip() for dish in dishes)


@tool
def share_on_noticeboard(day):
    raise NotImplementedError("this canteen has no electronic noticeboard")


def main():
    chain = ChatOpenAI(model="menu-planner") | CommaSeparatedListOutputParser()
    with amid_chores():
        request = f"Name three dishes as one CSV row, from {', '.join(deliveries('Friday'))}."
        print(print_menu([dish for part in chain.stream(request) for dish in part]))
        try:
            share_on_noticeboard("Friday")
        except NotImplementedError:
            logging.exception("the menu is on paper only")


main()
