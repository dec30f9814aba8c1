"""A model cites a source that it was never given, and the footnotes cannot be made."""

import re

from chores import ask, chores

from agentlog import tool

PAPERS = {
    "wu2027": "Green roofs cut peak runoff by half.",
    "diaz2029": "Sedum survives six dry weeks.",
    "holm2030": "Roof loads rise by 90 kg per square metre.",
}
DRAFT = (
    "Green roofs halve peak runoff [wu2027], and their plants last through a dry summer [diaz2029]. "
    "They add weight, so older buildings need a survey first [holm2030]. Most pay for themselves "
    "within twelve years through lower cooling bills [holm2028]."
)


@tool
def find_papers(topic):
    return [{"key": key, "abstract": abstract} for key, abstract in PAPERS.items()]


def footnoted(text, papers):
    numbers = {paper["key"]: number for number, paper in enumerate(papers, 1)}
    return re.sub(r"\[(\w+)\]", lambda cited: f"[{numbers[cited[1]]}]", text)


def main():
    chores()
    papers = find_papers("green roofs")
    text = ask(f"Write a paragraph, citing by key: {papers}", DRAFT, "report-writer")
    chores()
    print(footnoted(text, papers))


main()
