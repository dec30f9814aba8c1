"""A handoff's filter drops a reasoning item but keeps the call that depends on it, and the API refuses."""

from agents import Agent, Runner, handoff
from chores import amid_chores


def without_thoughts(data):
    return data.clone(new_items=tuple(item for item in data.new_items if item.type != "reasoning_item"))


def main():
    visas = Agent(name="visas", model="visa-adviser")
    front = Agent(
        name="front", model="consulate-front", handoffs=[handoff(visas, input_filter=without_thoughts)]
    )
    with amid_chores():
        print(Runner.run_sync(front, "How long may I stay as a tourist?").final_output)


main()
