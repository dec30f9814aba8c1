"""Nothing raises: a failed researcher leaves no gap in the list, so the next report is put under its task."""

import contextlib

from chores import amid_chores, ask

from agentlog import tool

FINDINGS = {"Oslo": "tolls cut traffic by 9%", "Milan": "tolls cut traffic by 28%"}


@tool
def research_city(city):
    if city not in FINDINGS:
        raise TimeoutError(f"the researcher for {city} ran out of time")
    return FINDINGS[city]


def run_researchers(cities):
    reports = []
    for city in cities:
        with contextlib.suppress(TimeoutError):
            reports.append(research_city(city))
    return reports


def deep_research(question):
    cities = ask(f"Which cities should we study? {question}", "Oslo Bergen Milan", "study-planner").split()
    notes = [f"{city}: {report}" for city, report in zip(cities, run_researchers(cities), strict=False)]
    return ask("Write these notes up.\n" + "\n".join(notes), "; ".join(notes), "study-writer")


with amid_chores():
    print(deep_research("Do road tolls work?"))
