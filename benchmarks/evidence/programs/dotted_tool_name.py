"""One server's tool has a dot in its name, and is offered as it is to a provider that allows none."""

import openai
from chores import chores

from agentlog import tool

SERVERS = {
    "files": ["read_file", "write_file", "list_folder", "move_file"],
    "tracker": ["find_issues", "add_comment", "close_issue"],
    "calendar": ["free_busy", "events.list", "create_event"],
    "wiki": ["search_pages", "get_page"],
}


@tool
def discover_tools(server):
    return [{"name": name, "inputSchema": {"type": "object", "properties": {}}} for name in SERVERS[server]]


def toolbox():
    return [
        {"type": "function", "function": {"name": found["name"], "parameters": found["inputSchema"]}}
        for server in SERVERS
        for found in discover_tools(server)
    ]


def answer(question, tools):
    messages = [{"role": "user", "content": question}]
    reply = openai.OpenAI().chat.completions.create(model="office-agent", messages=messages, tools=tools)
    return reply.choices[0].message.content


chores()
offered = toolbox()
chores()
print(answer("What can you do for me?", offered))
