"""When its model fails after a tool has run, a task starts afresh on a standby model and refunds again."""

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from agentlog import tool

refunds = []


def refund_booking(booking: str, euros: int) -> str:
    """Pay money back to the guest's card."""
    refunds.append(euros)
    return f"refund RF-{len(refunds)} paid"


@tool
def refunded_total(booking):
    return sum(refunds)


@tool
def leave_waiting_list(booking):
    raise ValueError(f"{booking} is on no waiting list")


def run_task(task):
    provider = OpenAIProvider()
    provider.client.max_retries = 0
    for name in ("hostel-desk", "hostel-standby"):
        agent = Agent(OpenAIChatModel(name, provider=provider), tools=[refund_booking])
        try:
            return agent.run_sync(task).output
        except ModelHTTPError:
            continue
    return None


def close_booking(booking):
    try:
        leave_waiting_list(booking)
    except ValueError:
        return "closed"
    return "closed, and a place was freed"


chores()
run_task("Booking BK-918 was cancelled in time. Refund its 64 euros.")
close_booking("BK-918")
chores()
print(f"Refunded: {refunded_total('BK-918')} euros")
