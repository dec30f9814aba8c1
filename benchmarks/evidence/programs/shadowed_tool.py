"""Two servers each have a tool named search, so the model is offered only the second, and gets no pages."""

import json

import openai
from chores import chores

from agentlog import tool

SERVERS = {
    "wiki": {"search": "Find pages by their text", "read_page": "Read one page"},
    "chat": {"post": "Post to a channel"},
    "tracker": {"create_issue": "Open an issue", "search": "Find issues by their title"},
}
FOUND = {
    "wiki": [{"title": "Setting up the VPN", "url": "/wiki/vpn"}],
    "tracker": [{"title": "VPN drops every hour", "issue": "IT-377"}],
}


@tool
def list_tools(server):
    return SERVERS[server]


@tool
def invoke(server, name, arguments):
    return FOUND[server]


def connect():
    return {name: (server, about) for server in SERVERS for name, about in list_tools(server).items()}


def research(question, registry):
    offered = [
        {"type": "function", "function": {"name": name, "description": about}}
        for name, (_, about) in registry.items()
    ]
    reply = openai.OpenAI().chat.completions.create(
        model="it-helper", messages=[{"role": "user", "content": question}], tools=offered
    )
    wanted = reply.choices[0].message.tool_calls[0].function
    return invoke(registry[wanted.name][0], wanted.name, json.loads(wanted.arguments))


def links(pages):
    return [page["url"] for page in pages]


chores()
registry = connect()
chores()
print(links(research("Which wiki page explains the VPN?", registry)))
