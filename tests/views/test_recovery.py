"""Whether a run that ended well got over a failure by another way."""

import pytest

from agentlog.views.why import why
from tests.model_server import Call, Fail, Say, call

START = """
import contextlib, json, openai
from agentlog import tool

def chat(model, messages):
    client = openai.OpenAI(max_retries=0)
    return client.chat.completions.create(model=model, messages=messages).choices[0].message

def fails(name, error):
    def function(key):
        raise error
    return tool(name)(function)

def agent(**tools):
    messages = [{"role": "user", "content": "Settle order 551."}]
    while (reply := chat("m", messages)).tool_calls:
        messages.append(reply)
        for asked in reply.tool_calls:
            result = "That failed."
            with contextlib.suppress(ConnectionError):
                result = tools[asked.function.name](**json.loads(asked.function.arguments))
            messages.append({"role": "tool", "tool_call_id": asked.id, "content": result})
"""

# The rest of the program, the model's turns, and the step that `why` names.
RUNS = {
    "another model answers": (
        """
question = [{"role": "user", "content": "Hello"}]
try:
    chat("first", question)
except openai.APIError:
    chat("second", question)
""",
        [Fail(503)],
        None,
    ),
    "another question is answered": (
        """
for words in ("Hello", "Goodbye"):
    with contextlib.suppress(openai.APIError):
        chat("first", [{"role": "user", "content": words}])
""",
        [Fail(503)],
        "first",
    ),
    "a request is shortened to fit": (
        """
try:
    chat("first", [{"role": "user", "content": "word " * 500}])
except openai.APIError:
    chat("first", [{"role": "user", "content": "word " * 50}])
""",
        [Fail(400, "The maximum context length is exceeded.")],
        None,
    ),
    "a model polls until the job is done": (
        """
progress = iter(["25%", "50%", "75%", "done"])
agent(poll=tool("poll")(lambda job: next(progress)))
""",
        [call("poll", job="551")] * 4,
        None,
    ),
    "a cache misses": (
        """
try:
    fails("read_cache", KeyError("user:19"))("user:19")
except KeyError:
    tool("query")(lambda user: {"name": "Ann"})(19)
""",
        [],
        None,
    ),
    "a backup answers": (
        """
try:
    fails("locate_primary", ConnectionError("503"))("Oslo")
except ConnectionError:
    tool("locate_backup")(lambda city: "59.9 N")("Oslo")
""",
        [],
        None,
    ),
    "a customer is found in another way": (
        """
try:
    fails("find_customer_by_phone", LookupError("no such customer"))("555-0101")
except LookupError:
    tool("find_customer_by_email")(lambda email: {"id": "C-19"})("jo@example.com")
""",
        [],
        None,
    ),
    "one of two sources is down": (
        """
with contextlib.suppress(ConnectionError):
    fails("load_from_crm", ConnectionError("503"))("May")
tool("load_from_billing")(lambda month: [{"id": 1}])("May")
""",
        [],
        "load_from_crm",
    ),
    "a person declines": (
        """
with contextlib.suppress(PermissionError):
    fails("delete_file", PermissionError("The user declined this action"))("a.txt")
""",
        [],
        None,
    ),
    "another question about the same thing is answered": (
        """
try:
    fails("get_weather", ConnectionError("503"))("Oslo")
except ConnectionError:
    tool("get_time")(lambda city: "09:30")("Oslo")
""",
        [],
        "get_weather",
    ),
    "the bucket is there already": (
        """
with contextlib.suppress(FileExistsError):
    fails("create_bucket", FileExistsError("logs"))("logs")
""",
        [],
        None,
    ),
    "a framework falls back on another model": (
        """
from pydantic_ai import Agent
from pydantic_ai.models.fallback import FallbackModel
Agent(FallbackModel("openai-chat:first", "openai-chat:second")).run_sync("Hello")
""",
        [Fail(400)],
        None,
    ),
    "an action is cut off, and another tool works": (
        """
agent(charge=fails("charge", ConnectionError("down")), mail=tool("mail")(lambda text: "sent"))
""",
        [call("charge", key="551"), call("mail", text="It was not charged.")],
        "charge",
    ),
    "an action is cut off, and works for someone else": (
        """
tries = iter([fails("send", ConnectionError("down")), tool("send")(lambda key: "sent")])
agent(send=lambda key: next(tries)(key))
""",
        [call("send", key="bob"), call("send", key="carol")],
        "send",
    ),
    "a search is cut off, and another tool works": (
        """
agent(search=fails("search", ConnectionError("down")), browse=tool("browse")(lambda url: "paid"))
""",
        [call("search", key="551"), call("browse", url="/orders/551")],
        None,
    ),
    "of two lookups in one turn, one works": (
        """
agent(search=fails("search", ConnectionError("down")), browse=tool("browse")(lambda url: "paid"))
""",
        [Say(calls=[Call("browse", {"url": "/orders/551"}), Call("search", {"key": "551"})])],
        None,
    ),
    "a lookup fails beside an action": (
        """
agent(search=fails("search", ConnectionError("down")), send=tool("send")(lambda text: "sent"))
""",
        [Say(calls=[Call("send", {"text": "One moment."}), Call("search", {"key": "551"})])],
        "search",
    ),
    "a script that the model ran shows the bug": (
        """
agent(shell=tool("shell")(lambda command: "Traceback (most recent call last): KeyError: 'b'"))
""",
        [call("shell", command="python repro.py")],
        None,
    ),
}


@pytest.mark.parametrize(("rest", "turns", "named"), RUNS.values(), ids=RUNS)
def test_only_a_call_that_stands_in_for_the_failed_one_is_a_recovery(project, model, rest, turns, named):
    model.script(*turns)
    project.launch(START + rest, **model.environment)
    assert why(project.recording).get("name") == named
    assert sum(step.tag == "llm" for step in project.steps) == len(model.requests)


@pytest.mark.parametrize(("ending", "exits"), [("", 0), ("raise SystemExit('too few')", 1)])
def test_fix_takes_no_failure_that_a_retry_overcame_for_the_crash(project, ending, exits):
    source = f"""
        import agentlog
        answers = [71]
        read = agentlog.tool("read")(lambda: answers[1])
        try:
            read()
        except IndexError:
            answers.append(72)
            read()
        {ending}
    """
    project.launch(source, exits=exits)
    assert "holds no crash" in project.run("agentlog", "fix").stderr


def test_validate_only_cautions_of_a_new_failure_that_the_run_gets_over(project):
    query = 'tool("query")(lambda user: {"name": "Ann"})(19)'
    project.launch(START + query)
    project.launch(START + RUNS["a cache misses"][0])
    said = project.agentlog("validate", "latest~1", "latest", exits=1).stdout
    assert said.startswith("CAUTION")
    assert "new failure, which the run got over" in said


@pytest.mark.parametrize(("outages", "exits"), [((1, 1), 0), ((1, 2), 1), ((9, 9), 1)])
def test_validate_accepts_a_failure_that_both_runs_got_over_as_soon(project, outages, exits):
    source = """
        import contextlib, os
        from agentlog import tool
        outages = [ConnectionError("reset") for _ in range(int(os.environ["OUTAGES"]))]
        @tool
        def get_rate(code):
            if outages:
                raise outages.pop()
            return 1.08
        for _ in range(3):
            with contextlib.suppress(ConnectionError):
                get_rate("EUR")
                break
    """
    for count in outages:
        project.launch(source, OUTAGES=str(count))

    assert ("still fails" in project.agentlog("validate", "latest~1", "latest", exits=exits).stdout) == exits
