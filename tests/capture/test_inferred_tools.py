import pytest

from tests.model_server import Call, Say, call

LOOP = """
    import asyncio, json, threading
    import agentlog, anthropic, openai

    client, claude = openai.OpenAI(), anthropic.Anthropic()

    def chat(run):
        history = [{"role": "user", "content": "Go"}]
        while True:
            message = client.chat.completions.create(model="m", messages=history).choices[0].message
            history.append(message)
            if not message.tool_calls:
                return history
            for each in message.tool_calls:
                result = run(each.function.name, json.loads(each.function.arguments))
                history.append({"role": "tool", "tool_call_id": each.id, "content": result})

    def messages(run):
        history = [{"role": "user", "content": "Go"}]
        while True:
            with claude.messages.stream(model="m", max_tokens=9, messages=history) as stream:
                blocks = stream.get_final_message().content
            uses = [block for block in blocks if block.type == "tool_use"]
            if not uses:
                return
            results = [
                {"type": "tool_result", "tool_use_id": use.id, "content": [{"type": "text", "text": text}],
                 "is_error": text.startswith("Failed")}
                for use in uses for text in [run(use.name, use.input)]
            ]
            history += [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]

    def responses(run, is_held=False):
        history, more = [{"role": "user", "content": "Go"}], {}
        while True:
            reply = client.responses.create(model="m", input=history, **more)
            asked = [item for item in reply.output if item.type == "function_call"]
            if not asked:
                return
            if is_held:
                history, more = [], {"previous_response_id": reply.id}
            for item in asked:
                result = run(item.name, json.loads(item.arguments))
                history += [item] * (not is_held)
                history.append({"type": "function_call_output", "call_id": item.call_id, "output": result})

    def plain(name, arguments):
        return f"{name} of {arguments['city']}"
"""


@pytest.fixture
def run(project, model, preloaded):
    def run(source):
        project.write("app.py", LOOP + source)
        project.run_in(preloaded, AGENTLOG="true", **model.environment)

    return run


def agent_of(step):
    return step if step.name == "agent" else agent_of(step.parent)


def story(project):
    """Each model and tool step in the order of its number, with the place of the step that asked for it."""
    steps = sorted(
        (step for step in project.steps if step.tag in ("llm", "tool")), key=lambda step: step.number
    )
    assert steps == sorted(steps, key=lambda step: step.started)
    place = {step.first.span: index for index, step in enumerate(steps)}
    return [
        "llm"
        if step.tag == "llm"
        else (
            "inferred" if step.fields.get("inferred") else "wrapped",
            step.result.data,
            place.get(step.fields.get("asked_by")),
        )
        for step in steps
    ]


def test_a_result_in_the_next_request_is_a_tool_step_in_every_format(run, project, model):
    both = Say("Looking.", calls=[Call("weather", {"city": "Oslo"}), Call("weather", {"city": "Rome"})])
    model.script(*[both, call("time", city="Lima"), "Done."] * 4)
    runs = "chat(plain); messages(plain); responses(plain); responses(plain, is_held=True)"
    run(f"\n    {runs}")
    assert story(project) == [
        step
        for start in (0, 6, 12, 18)
        for step in (
            "llm",
            ("inferred", "weather of Oslo", start),
            ("inferred", "weather of Rome", start),
            "llm",
            ("inferred", "time of Lima", start + 3),
            "llm",
        )
    ]
    asker, first = (next(step for step in project.steps if step.tag == tag) for tag in ("llm", "tool"))
    assert (first.name, first.args["city"].data, first.parent) == ("weather", "Oslo", None)
    assert first.fields == {"inferred": True, "call_id": "call_1_1", "asked_by": asker.first.span}


def test_a_wrapped_tool_is_one_step_linked_to_the_call_that_asked(run, project, model):
    calls = [
        Call("weather", {"city": "Oslo"}),
        Call("weather", {"city": "Rome"}),
        Call("time", {"city": "Lima"}),
    ]
    model.script(Say(calls=calls), call("weather", city="bern"), "Done.")
    source = """
    class Tools:
        @agentlog.tool
        def weather(self, city, unit="C"):
            return f"mild in {city}"

    done = {}

    def run(name, arguments):
        if not done:  # Run in another order than they were asked for.
            done.update((city, Tools().weather(city)) for city in ("Rome", "Oslo"))
        city = arguments["city"]
        return plain(name, arguments) if name == "time" else done.get(city) or Tools().weather(city.title())

    chat(run)
    Tools().weather("Oslo")
    """
    run(source)
    assert story(project) == [
        "llm",
        ("wrapped", "mild in Rome", 0),
        ("wrapped", "mild in Oslo", 0),
        ("inferred", "time of Lima", 0),
        "llm",
        ("wrapped", "mild in Bern", 4),
        "llm",
        ("wrapped", "mild in Oslo", None),
    ]
    ids = [step.fields.get("call_id") for step in project.steps if step.tag == "tool"]
    assert ids == ["call_1_2", "call_1_1", "call_1_3", "call_2_1", None]


def test_a_history_that_is_sent_again_or_predates_the_process_infers_nothing(run, project, model):
    model.script(call("weather", city="Oslo"), "Done.", call("unanswered", city="Oslo"))
    source = """
    history = chat(plain)
    asked = {"id": "old", "function": {"name": "weather", "arguments": "{}"}}
    old = [{"role": "assistant", "tool_calls": [asked]},
           {"role": "tool", "tool_call_id": "old", "content": "from yesterday"}]
    for again in (history, history[:3], history[:3], old):
        client.chat.completions.create(model="m", messages=again)
    """
    run(source)
    assert story(project) == ["llm", ("inferred", "weather of Oslo", 0), *["llm"] * 5]


@pytest.mark.parametrize("call_id", ["call_0", ""])
def test_a_server_that_repeats_or_omits_ids_still_gives_each_run_once(run, project, model, call_id):
    def asking(*cities):
        return Say(calls=[Call("weather", {"city": city}, call_id) for city in cities])

    model.script(asking("Oslo"), asking("Rome", "Lima"), "Done.")
    run("\n    chat(plain)")
    tools = [(step.args["city"].data, step.result.data) for step in project.steps if step.tag == "tool"]
    assert tools == [(city, f"weather of {city}") for city in ("Oslo", "Rome", "Lima")]


def test_concurrent_conversations_keep_their_own_links(run, project, model):
    def answer(request):
        messages = request.json["messages"]
        return "Done." if len(messages) > 1 else Say(calls=[Call("weather", {"city": "Oslo"}, "same")])

    model.default = answer
    source = """
    together = threading.Barrier(4)

    @agentlog.tool
    def weather(city):
        return "mild"

    @agentlog.trace
    def agent(is_wrapped):
        def run(name, arguments):
            together.wait()
            return weather(**arguments) if is_wrapped else "cold"
        chat(run)

    for number in range(4):
        threading.Thread(target=agent, args=(number % 2,)).start()
    """
    run(source)
    steps = project.steps
    by_span = {step.first.span: step for step in steps}
    tools = [step for step in steps if step.tag == "tool"]
    assert sorted(step.result.data for step in tools) == ["cold", "cold", "mild", "mild"]
    assert all(agent_of(by_span[step.fields["asked_by"]]) is step.parent for step in tools)


def test_a_result_marked_as_an_error_is_a_failed_step(run, project, model):
    model.script(call("weather", city="Oslo"))
    run("\n    messages(lambda *_: 'Failed: no such city')")
    [tool] = [step for step in project.steps if step.tag == "tool"]
    assert (tool.status, tool.failure.error.message) == ("error", "Failed: no such city")


def test_calls_that_are_never_answered_are_forgotten_oldest_first(run, project, model):
    model.script(Say(calls=[Call("weather", {"city": str(number)}) for number in range(1030)]))
    run("\n    chat(plain)")
    cities = [step.args["city"].data for step in project.steps if step.tag == "tool"]
    assert cities == [str(number) for number in range(6, 1030)]
