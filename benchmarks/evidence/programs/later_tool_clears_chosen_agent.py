"""Nothing raises: each result of a turn sets the next agent, so a plain tool undoes the switch before it."""

from agents import Agent, Runner, ToolsToFinalOutputResult, function_tool
from chores import amid_chores


@function_tool
def switch_to_claims() -> dict:
    """Put the caller through to the claims desk."""
    return {"next_agent": "claims", "say": ""}


@function_tool
def note_policy(number: str) -> dict:
    """Note the caller's policy number."""
    return {"next_agent": None, "say": f"I have noted policy {number}."}


def settle_turn(context, results):
    outcome = {"next_agent": None, "say": ""}
    for result in results:
        outcome["say"] += result.output["say"]
        outcome["next_agent"] = result.output["next_agent"]
    context.context.update(outcome)
    return ToolsToFinalOutputResult(is_final_output=True, final_output=outcome["say"])


def main():
    tools = [switch_to_claims, note_policy]
    agents = {
        "switchboard": Agent("switchboard", model="phone-front", tools=tools, tool_use_behavior=settle_turn),
        "claims": Agent("claims", model="phone-claims"),
    }
    line = {}
    with amid_chores():
        Runner.run_sync(agents["switchboard"], "Policy H-2290. I want to make a claim.", context=line)
        speaker = agents[line["next_agent"] or "switchboard"]
        print(Runner.run_sync(speaker, "A pipe burst in my kitchen.", context=line).final_output)


main()
