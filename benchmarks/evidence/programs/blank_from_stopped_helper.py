"""An agent used as a tool stops at its first tool, and only its messages are passed on: a blank text."""

from agents import Agent, ItemHelpers, Runner, function_tool
from chores import chores


@function_tool
def shelf_mark(title: str) -> str:
    """Give a book's room and shelf."""
    return "Annex/QK-49"


async def spoken_text(result):
    return ItemHelpers.text_message_outputs(result.new_items)


def main():
    finder = Agent(
        name="stacks", model="stack-runner", tools=[shelf_mark], tool_use_behavior="stop_on_first_tool"
    )
    tools = [finder.as_tool("locate_book", "Find where a book stands.", custom_output_extractor=spoken_text)]
    desk = Agent(name="library", model="library-desk", instructions="Reply ROOM/SHELF.", tools=tools)
    chores()
    place = Runner.run_sync(desk, "Where is Mosses of the North?").final_output
    chores()
    room, shelf = place.split("/")
    print(room, shelf)


main()
