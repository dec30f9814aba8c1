"""An MCP tool flags its result as an error, and the text of the error is used as the name of a sheet."""

from urllib.parse import quote

from chores import chores

from agentlog import tool

sheets = {}


@tool
def call_mcp(server, name, arguments):
    if len(arguments["title"]) > 31:
        return {"content": [{"type": "text", "text": "Title too long"}], "isError": True}
    sheets[quote(arguments["title"])] = []
    return {"content": [{"type": "text", "text": arguments["title"]}], "isError": False}


@tool
def append_rows(path, rows):
    sheet = path.split("/")[2]
    if sheet not in sheets:
        raise ValueError("400 Bad Request: unable to parse range")
    sheets[sheet] += rows
    return len(rows)


def create_sheet(title):
    return call_mcp("spreadsheets", "add_sheet", {"title": title})["content"][0]["text"]


def main():
    chores()
    teams = ["Sales", "Research and Development", "Legal"]
    paths = [f"/sheets/{quote(create_sheet(f'Headcount {team}'))}/A1" for team in teams]
    chores()
    print(sum(append_rows(path, [["month", "people"]]) for path in paths))


main()
