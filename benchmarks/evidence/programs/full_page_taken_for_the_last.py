"""Nothing raises: a model stops at a page that is full, and renews only some of a reader's loans."""

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool

LOANS = ["B-114", "B-207", "B-331", "B-452", "B-518"]
renewed = []


def list_loans(page: int, page_size: int) -> list[str]:
    """One page of loans, from page 0. Go on until a page is short."""
    return LOANS[page * page_size : (page + 1) * page_size]


def renew_loans(books: list[str]) -> str:
    """Renew these loans."""
    renewed.extend(books)
    return f"renewed {len(books)}"


@tool
def send_receipt(channel, reader):
    if channel == "push":
        raise PermissionError(f"{reader} has turned notifications off")
    return f"queued by {channel}"


def main():
    agent = Agent(OpenAIChatModel("loan-desk"), tools=[list_loans, renew_loans])
    with amid_chores():
        agent.run_sync("Renew everything that I have out.")
        try:
            send_receipt("push", "reader-88")
        except PermissionError:
            send_receipt("email", "reader-88")
    print(f"{len(renewed)} renewed")


main()
