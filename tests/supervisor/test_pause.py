import json
import signal
import stat
import time
from pathlib import Path

import pytest

from agentlog.journal import store
from agentlog.supervisor import pause
from tests.model_server import Fail, ModelServer, Say
from tests.programs import Project
from tests.supervisor.pause_client import held_in, running, until

KEY = "Zq81-kept-in-the-program-77"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    # Deeper than any socket address may be.
    folder = tmp_path_factory.mktemp("paused") / ("deep" * 30)
    folder.mkdir()
    with ModelServer(default=lambda sent: f"re: {last_text(sent)}") as model:  # noqa: SIM117
        with running(Project(folder), model) as program:
            yield program


@pytest.fixture
def program(shared):
    shared.model.requests.clear()
    return shared


def last_text(request):
    return request.json["messages"][-1]["content"]


def sent(program):
    return [last_text(request) for request in program.model.requests]


def fork(program, step, text, *options, exits=0):
    program.project.write("edit.json", json.dumps([{"role": "user", "content": text}]))
    done = program.agentlog(
        "fork", program.id, step, "--messages", "edit.json", "--json", *options, exits=exits
    )
    return done if exits else json.loads(done.stdout)


def activity(pid):
    """How often each thread has left a processor, or None while one is running."""
    states = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/status")]
    if all("State:\tS" in text for text in states):
        return [line for text in states for line in text.splitlines() if "ctxt_switches" in line]
    return None


def assert_sleeps(program):
    """Polling at any period up to a second would never give a second without a wake-up."""

    def has_slept():
        before = until(lambda: activity(program.process.pid))
        time.sleep(1)
        pause.state(program.launch)
        return activity(program.process.pid) == before

    assert any(has_slept() for _ in range(5))


def test_a_program_that_is_not_paused_looks_once_for_each_call(program):
    assert program.do("looks_at_the_store(lambda: ask('one'))") == 1
    assert program.do("looks_at_the_store(lambda: declared('two'))") == 1


def test_the_commands_hold_show_step_and_resume(program):
    assert "will pause before its next model call" in program.agentlog("pause").stdout
    program.tell("[ask('first'), ask('second'), ask('third')]")
    (first,) = held_in(program.launch)
    assert f"is paused at step {first.step};" in program.agentlog("pause").stdout
    assert json.loads(program.agentlog("steps", "--json").stdout.splitlines()[-1])["status"] == "running"
    request = json.loads(program.agentlog("show", program.id, first.step, "--request").stdout)
    assert request["messages"] == [{"role": "user", "content": "first"}]
    assert sent(program) == []

    assert f"sends step {first.step}, and stays paused" in program.agentlog("step").stdout
    assert held_in(program.launch)[0].step == first.step + 1
    assert sent(program) == ["first"]

    state = json.loads(program.agentlog("resume", program.id, "--json").stdout)
    assert state == {"session": program.id, "running": True, "paused": False, "held": [], "passes": 0}
    assert program.read() == ["re: first", "re: second", "re: third"]


def test_under_asyncio_it_holds_without_cpu_and_other_tasks_go_on(program):
    (held,) = program.hold("asyncio.run(beside(chat(openai('AsyncOpenAI'), 'pending')))")
    assert program.do("ping") == "ping"
    assert b"pending" in program.steps[-1].request_body()
    assert_sleeps(program)
    assert stat.S_IMODE((program.launch / held.name).stat().st_mode) == 0o600
    assert sent(program) == []
    program.tell("wait")
    assert program.finish() == ["ChatCompletion"]


def test_a_blocking_call_waits_without_cpu_and_past_its_timeout(program):
    program.hold("ask('patient', timeout=3)")
    began = time.monotonic()
    assert_sleeps(program)
    until(lambda: time.monotonic() - began > 3.2)
    assert program.finish() == "re: patient"
    step = program.steps[-1]
    assert step.answer.attempts == [200]
    assert step.answer.held_ms > 3000
    assert step.ms < (step.end.ended - step.started) / 1e6 - 3000


def test_held_calls_can_be_cancelled(program):
    program.hold("asyncio.run(beside(chat(openai('AsyncOpenAI'), 'a'), async_declared('b')))", count=2)
    assert program.do("cancel") == ["CancelledError", "CancelledError"]
    assert pause.state(program.launch).held == ()
    assert [step.status for step in program.steps[-2:]] == ["cancelled", "cancelled"]
    assert sent(program) == []
    pause.resume(program.launch)


@pytest.mark.parametrize("call", ["ask('x')", "ask('x', openai('AsyncOpenAI'))", "declared('x')"])
def test_ctrl_c_reaches_a_held_program(program, call):
    program.hold(call)
    until(lambda: activity(program.process.pid))
    program.process.send_signal(signal.SIGINT)
    assert program.read() == "KeyboardInterrupt"
    assert program.steps[-1].end is not None
    assert not list(program.launch.glob("*.held"))
    pause.resume(program.launch)


def test_step_lets_exactly_one_of_several_calls_go(program):
    calls = "*[chat(openai('AsyncOpenAI'), text) for text in 'abc']"
    held = program.hold(f"asyncio.run(beside({calls}))", count=3)
    assert pause.step(program.launch).held == held[1:]
    until(lambda: any(step.end for step in program.steps if step.first.span == held[0].span))
    assert len(sent(program)) == 1
    program.tell("wait")
    assert program.finish() == ["ChatCompletion"] * 3


def test_steps_given_ahead_are_counted_and_a_retry_is_the_same_call(program):
    program.model.script(Fail())
    pause.step(program.launch)
    assert pause.step(program.launch).passes == 2
    program.hold("[ask(text, openai(max_retries=1)) for text in 'abc']")
    assert sent(program) == ["a", "a", "b"]
    assert program.finish() == ["re: a", "re: b", "re: c"]


def test_a_block_and_the_call_inside_it_are_one_step(program):
    program.hold("declared('both', with_sdk=True)")
    pause.step(program.launch)
    assert program.read() == "re: both"
    pause.resume(program.launch)


def test_a_plain_block_on_an_event_loop_holds_at_the_call_inside(program):
    program.hold("asyncio.run(beside(plain_block_on_loop()))")
    assert program.do("ping") == "ping"
    assert b"inner" in program.steps[-1].request_body()
    program.tell("wait")
    assert program.finish() == ["NoneType"]


def test_a_child_process_is_held_too(program):
    (held,) = program.hold("in_child()")
    assert held.session != program.id
    assert b"from the child" in program.steps[-1].request_body()
    assert program.finish() == 0


@pytest.mark.parametrize("client", ["OpenAI", "AsyncOpenAI"])
def test_a_held_call_forks_with_the_programs_key_and_then_goes_on_unchanged(program, client):
    (held,) = program.hold(
        f"ask('as written', openai('{client}'), extra_headers={{'Idempotency-Key': 'k1'}})"
    )
    report = fork(program, held.step, "edited", "--notes", "why not", "--expect", "edited")
    assert (report["reply"], report["notes"]) == ("re: edited", ["why not"])
    assert pause.state(program.launch).held == (held,)
    assert program.finish() == "re: as written"
    forked, original = program.model.requests
    assert forked.headers["authorization"] == original.headers["authorization"] == f"Bearer {KEY}"
    assert (forked.headers.get("idempotency-key"), original.headers["idempotency-key"]) == (None, "k1")
    compared = json.loads(program.agentlog("diff", program.id, report["id"], "--json").stdout)
    assert compared["assertion_result"]["verdict"] == "improved"


@pytest.mark.parametrize("client", ["OpenAI", "AsyncOpenAI"])
def test_a_resumed_program_says_which_fork_it_waits_for_and_goes_on_when_that_is_stopped(program, client):
    (held,) = program.hold(f"ask('as written', openai('{client}'))")
    program.model.script(Say("late", delay=600))
    with program.project.start("agentlog", "fork", program.id, held.step) as forking:
        until(lambda: program.model.requests)
        [fork_id] = pause.state(program.launch).waits_for
        assert f"sending the fork {fork_id}, and waits" in program.agentlog("resume", program.id).stdout
        assert len(program.model.requests) == 1
        forking.terminate()
    assert program.finish() == "re: as written"
    assert pause.state(program.launch).waits_for == ()


def test_an_earlier_call_forks_and_a_key_that_the_server_quotes_stays_in_the_program(program):
    program.do("ask('earlier')")
    (held,) = program.hold("ask('pending')")
    program.model.script(Fail(401, f"we do not know {KEY}"))
    done = fork(program, held.step - 1, "again", exits=1)
    assert "we do not know <redacted:" in done.stderr
    assert KEY.encode() not in program.project.stored_bytes()
    assert program.finish() == "re: pending"
    assert sent(program) == ["earlier", "again", "pending"]


def test_a_key_is_not_lent_to_another_address(program):
    with ModelServer() as other:
        program.do(f"ask('elsewhere', openai().with_options(base_url='{other.url}/v1'))")
        (held,) = program.hold("ask('pending')")
        assert "goes to another address" in fork(program, held.step - 1, "again", exits=2).stderr
        assert len(other.requests) == 1
    assert program.finish() == "re: pending"


def signature_fits(request, url):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    claimed = dict(part.split("=") for part in request.headers["authorization"].replace(",", "").split()[1:])
    headers = {name: request.headers[name] for name in claimed["SignedHeaders"].split(";")}
    again = AWSRequest("POST", url + request.path, headers, request.body)
    again.context["timestamp"] = request.headers["x-amz-date"]
    signer = SigV4Auth(Credentials("AKIDEXAMPLE", "made-up-for-signing-1"), "bedrock", "us-east-1")
    text = signer.string_to_sign(again, signer.canonical_request(again))
    return signer.signature(text, again) == claimed["Signature"]


@pytest.mark.parametrize("client", ["AnthropicBedrock", "AsyncAnthropicBedrock"])
def test_bedrock_signs_the_fork_and_signs_a_long_held_call_anew(program, client):
    program.do("age_credentials_at_once(True)")
    (held,) = program.hold(f"ask('as written', bedrock('{client}'))")
    assert fork(program, held.step, "edited")["reply"] == "re: edited"
    assert "claude" in program.project.steps[0].name
    second = int(time.time())
    until(lambda: int(time.time()) > second)  # A signature is dated to the second.
    assert program.finish() == "re: as written"
    program.do("age_credentials_at_once(False)")
    forked, original = program.model.requests
    assert signature_fits(forked, program.model.url)
    assert signature_fits(original, program.model.url)
    assert original.headers["x-amz-date"] > forked.headers["x-amz-date"]


def test_azure_gets_a_fresh_token_and_the_deployment_of_another_model(program):
    program.do("age_credentials_at_once(True)")
    tokens = "azure_ad_token_provider=(f'token-number-{n}' for n in range(9)).__next__"
    (held,) = program.hold(f"ask('as written', openai('AzureOpenAI', {tokens}))")
    fork(program, held.step, "edited", "--model", "gpt-4o")
    assert program.finish() == "re: as written"
    program.do("age_credentials_at_once(False)")
    forked, original = program.model.requests
    assert forked.path == "/openai/deployments/gpt-4o/chat/completions?api-version=2024-10-21"
    assert "token-number-0" < forked.headers["authorization"][7:] < original.headers["authorization"][7:]


def test_a_signature_that_cannot_be_made_again_is_refused(program):
    signed = "extra_headers={'Authorization': 'HMAC Signature=of-this-body'}"
    (held,) = program.hold(f"ask('as written', {signed})")
    assert "signed outside the SDK" in fork(program, held.step, "edited", exits=2).stderr
    assert program.finish() == "re: as written"
    assert sent(program) == ["as written"]


def test_a_killed_run_is_refused_and_its_pause_holds_no_later_run(project, model):
    with running(project, model) as killed:
        killed.hold("declared('x')")
    assert pause.state(killed.launch) == pause.State(killed.id, running=False)
    assert all(store.is_own_file(path.name) for path in killed.launch.iterdir())
    assert f"{killed.id} has ended" in killed.agentlog("resume", killed.id, exits=2).stderr
    assert "no traced program is running" in killed.agentlog("pause", exits=2).stderr
    with running(project, model) as later:
        assert later.do("declared('x')") == "done"
        loaded = "[name for name in sys.modules if name.endswith(('.holding', '.holds', '.held_client'))]"
        assert later.do(loaded) == []


def test_a_replay_is_never_held(project, model):
    source = """
        import os
        import agentlog
        from agentlog.capture.state import recorder
        from agentlog.capture import lifecycle
        if "AGENTLOG_REPLAY" in os.environ:
            (recorder.state.journal.launch / "paused").touch()
        with agentlog.llm_call("local", "x"):
            pass
        print("through")
    """
    project.launch(source)
    assert "through" in project.agentlog("replay", "latest", **model.environment).stdout
