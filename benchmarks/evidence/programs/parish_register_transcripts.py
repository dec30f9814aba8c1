"""An agent sends a scanned register off to be transcribed, and reports when that is done."""

from collections import Counter

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool

PAGES = 64
progress = Counter()


@tool
def load_spec(name):
    return {"name": name, "model": "archive-coordinator", "instructions": "See each job through to its end."}


def start_transcriber(volume: str) -> dict:
    """Start a helper on a volume."""
    return {"job": "T-77", "volume": volume, "pages": PAGES}


def job_state(job: str) -> dict:
    """How far a helper has got."""
    progress[job] += 1
    return {"job": job, "state": "done" if progress[job] >= PAGES else "running", "page": progress[job]}


def main():
    with amid_chores():
        spec = load_spec("archivist")
        agent = Agent(
            OpenAIChatModel(spec["model"]),
            name=spec["name"],
            instructions=spec["instructions"],
            tools=[start_transcriber, job_state],
        )
        print(agent.run_sync("Transcribe the baptisms of 1791.").output)


main()
