"""A real `agentlog serve`, a client for it, and an agent to point it at."""

import contextlib
import http.client
import json
import re
import signal
import time
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from tests.model_server import call
from tests.programs import LAUNCHER

# It waits for a line before each question, so that a test can pause it in between.
AGENT = """
    import json, sys
    import openai
    import agentlog

    client = openai.OpenAI()
    TOOLS = [{"type": "function", "function": {"name": "lookup_order", "parameters": {"type": "object"}}}]

    @agentlog.tool
    def lookup_order(order_id):
        return {"id": order_id, "total": 84.5, "days_since_delivery": 12}

    def ask(messages):
        return client.chat.completions.create(model="gpt-4o-mini", messages=messages, tools=TOOLS)

    @agentlog.trace
    def support(question):
        messages = [
            {"role": "system", "content": "You settle refund requests. Answer as JSON."},
            {"role": "user", "content": question},
        ]
        message = ask(messages).choices[0].message
        asked = message.tool_calls[0]
        order = lookup_order(**json.loads(asked.function.arguments))
        messages += [message, {"role": "tool", "tool_call_id": asked.id, "content": json.dumps(order)}]
        print("looked up", flush=True)
        sys.stdin.readline()
        return json.loads(ask(messages).choices[0].message.content)

    @agentlog.trace
    def billing(decision):
        amount = decision["refund"]
        return round(amount * 100)

    billing(support("Order A-1042 came with a cracked lid. Can I have my money back?"))
"""


def support_model(request):
    """Gives the amount as a number only when the prompt says so."""
    messages = request.json["messages"]
    if messages[-1]["role"] != "tool":
        return call("lookup_order", order_id="A-1042")
    return '{"refund": 84.5}' if "as a number" in messages[0]["content"] else '{"refund": "84.50 EUR"}'


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Dashboard:
    link: str

    @property
    def port(self):
        return urlsplit(self.link).port

    @property
    def token(self):
        return unquote(self.link.partition("#token=")[2])

    def ask(self, method, path, body=None, **headers):
        """A header given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as server:
            sent = json.dumps(body) if type(body) in (dict, list) else body
            server.request(method, path, sent, {name: text for name, text in headers.items() if text})
            reply = server.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def get(self, path):
        return self._accepted(self.ask("GET", path))

    def post(self, path, **body):
        return self._accepted(self.ask("POST", path, body or None))

    def until(self, path, holds):
        deadline = time.monotonic() + 60
        while not holds(found := self.get(path)):
            assert time.monotonic() < deadline, found
            time.sleep(0.05)
        return found

    def _accepted(self, reply):
        assert reply.status == 200, reply.body
        return reply.json


def link_in(line):
    return re.search(r"http://\S+", line)[0]


@contextlib.contextmanager
def serving(project, model, **variables):
    """It knows the model's address, and has no key unless one is given."""
    keyless = model.environment | {"OPENAI_API_KEY": None, "ANTHROPIC_API_KEY": None}
    with project.start("agentlog", "serve", "--port", 0, **keyless | variables) as server:
        try:
            yield Dashboard(link_in(server.stdout.readline() or server.stderr.read()))
        finally:
            server.send_signal(signal.SIGINT)
            complaints = server.communicate(timeout=60)[1]
        assert (server.returncode, complaints.strip()) == (130, "")


@contextlib.contextmanager
def waiting_agent(project, model):
    """Gives the process once it has looked the order up. `go_on` lets it make its second model call."""
    model.default = support_model
    project.write("support.py", AGENT)
    with project.start(LAUNCHER, "python", "support.py", **model.environment) as agent:
        try:
            assert agent.stdout.readline() == "looked up\n", agent.stderr.read()
            yield agent
        finally:
            agent.kill()


def go_on(agent):
    agent.stdin.write("\n")
    agent.stdin.flush()
