"""The caller swaps the arguments of a sound tool."""

from agentlog import tool


@tool
def repeat_line(text: str, width: int):
    return text.center(width)


print(repeat_line(40, "Monthly report"))
