import json

from tests.model_server import ModelServer

PROGRAM = """
    import os, sys, agentlog, openai

    def ask(*messages):
        reply = openai.OpenAI().chat.completions.create(model="gpt-4o-mini", messages=list(messages))
        return reply.choices[0].message.content

    @agentlog.tool
    def look_up(name):
        print("looked up", name)
        return ask({"role": "user", "content": "Spell " + name}) if name == "France" else name

    country = look_up("France")
    if os.environ.get("GIVE_UP"):
        sys.exit()
    system = {"role": "system", "content": "Sign with " + os.environ["SIGNING_SECRET"]}
    question = {"role": "user", "content": f"Capital of {country}?"}
    city = look_up(ask(system, question))
    ask(question, {"role": "assistant", "content": city})
    sys.exit(7 if city == "Paris" else 9)
"""
SECRET = "s1gn-5f4e3d2c1b0a"


def test_the_program_is_replayed_up_to_the_call_and_runs_live_from_there(project, model):
    with ModelServer("France", "Lyon", "It is Lyon.") as earlier:
        project.launch(PROGRAM, exits=9, SIGNING_SECRET=SECRET, **earlier.environment)
    parent = project.recording
    request = json.loads(parent.steps[2].request_body())
    request["messages"][1]["content"] = "Think. Capital of France?"
    project.write("edited.json", json.dumps(request))
    command = ("fork", parent.session.info.id, "3", "--messages", "edited.json", "--expect", "paris")
    variables = {"SIGNING_SECRET": SECRET, **model.environment}

    model.script("Paris", "It is Paris.")
    done = project.agentlog(*command, "--continue", "--model", "larger", "--json", exits=7, **variables)

    assert [step.name for step in project.steps if step.tag == "llm"] == ["larger", "gpt-4o-mini"]
    assert [[each["content"] for each in sent.json["messages"]] for sent in model.requests] == [
        [f"Sign with {SECRET}", "Think. Capital of France?"],
        ["Capital of France?", "Paris"],
    ]
    assert [line for line in done.stderr.splitlines() if "looked up" in line] == ["looked up Paris"]
    report = json.loads(done.stdout)
    assert (report["reply"], report["assertion_result"]["verdict"]) == ("It is Paris.", "improved")
    assert report["caveats"] == ["the edit is to step 3 alone; later requests do not carry it"]
    assert report["caveats"][0] in done.stderr
    assert SECRET.encode() not in project.stored_bytes()

    done = project.agentlog(*command, "--continue", exits=3, GIVE_UP=1, **variables)

    assert "the program never reached step 3" in done.stderr
    assert 'Expected "paris": unknown (original: fails, fork: no reply)' in done.stdout
    assert len(model.requests) == 2
