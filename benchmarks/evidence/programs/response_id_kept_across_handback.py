"""A coordinator resumes from its stored response, whose transfer call was cleaned away unanswered."""

from agents import Agent, Runner, function_tool
from chores import amid_chores, chores

LAST_RESPONSE = {}


@function_tool
def pass_to_caterer() -> str:
    """Let the caterer answer."""
    return "caterer"


AGENTS = {
    "planner": Agent(
        "planner", model="wedding-planner", tools=[pass_to_caterer], tool_use_behavior="stop_on_first_tool"
    ),
    "caterer": Agent("caterer", model="wedding-caterer"),
}


def run(name, conversation):
    result = Runner.run_sync(AGENTS[name], conversation, previous_response_id=LAST_RESPONSE.get(name))
    LAST_RESPONSE[name] = result.last_response_id
    conversation += [item for item in result.to_input_list() if item.get("type") == "message"]
    return result.final_output


def main():
    conversation = [{"role": "user", "content": "What will supper for 80 guests cost?"}]
    chores()
    specialist = run("planner", conversation)
    run(specialist, conversation)
    with amid_chores():
        print(run("planner", conversation))


main()
