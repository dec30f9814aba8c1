from agentlog.journal.records import Usage
from agentlog.wire.conversation import Message, Text
from agentlog.wire.formats import read_reply, read_request
from tests.otlp_receiver import receiving


def test_a_block_is_a_model_step_whatever_its_prompt_and_response(project):
    project.launch("""
        import dataclasses, agentlog

        @dataclasses.dataclass
        class Verdict:
            score: float

        with agentlog.llm_call("local", "Rate it") as call:
            call.update(tokens_in=7, tokens_out="3", response="Good")
        history = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Rate it"}]
        with agentlog.llm_call("local", history) as call:
            call["response"] = Verdict(0.5)
        with agentlog.llm_call(None, {"odd": b"bytes", 1: {2}, "text": "\\ud800"}) as call:
            call.update(tokens_in="many", response=object())
        try:
            with agentlog.llm_call("local"):
                raise TimeoutError("no answer")
        except TimeoutError:
            pass
    """)
    text, history, odd, failed = project.steps
    assert [(step.tag, step.name) for step in (text, odd)] == [("llm", "local"), ("llm", "unknown")]
    assert (text.answer.usage, text.answer.out["v"]) == (Usage(input=7, output=3), "Good")
    assert read_request("gen_ai", text.request_body()).messages == [Message("user", [Text("Rate it")])]
    assert read_request("gen_ai", history.request_body()).system == "Be brief"
    assert read_reply("gen_ai", history.answer.body).text == '{"score":0.5}'
    assert (history.answer.usage, odd.answer.usage, odd.status) == (None, None, "ok")
    assert (failed.status, failed.failure.error.message) == ("error", "no answer")


def test_an_sdk_call_inside_a_block_is_counted_once(project, model):
    source = """
        import agentlog, openai

        client = openai.OpenAI()
        with agentlog.llm_call("declared", "Hi") as call:
            reply = client.chat.completions.create(model="seen", messages=[{"role": "user", "content": "Hi"}])
            call.update(tokens_in=reply.usage.prompt_tokens, tokens_out=5, response=reply)
        with agentlog.llm_call("elsewhere", "Hi") as call:
            client.embeddings.create(model="embedder", input="Hi")
            call.update(tokens_in=100, response=reply)
    """
    with receiving() as receiver:
        project.launch(source, OTEL_EXPORTER_OTLP_ENDPOINT=receiver.url, **model.environment)
    calls = [step for step in project.steps if step.tag == "llm"]
    assert [(step.name, step.answer.usage.input) for step in calls] == [
        ("seen", 12),
        ("elsewhere", 100),
        ("embedder", 12),
    ]
    assert [step.tag for step in project.steps if step.name == "declared"] == ["span"]
    assert calls[1].answer.out["v"] == "Hello from the model."
    assert sum(span["attributes"].get("gen_ai.usage.input_tokens", 0) for span in receiver.spans) == 124
