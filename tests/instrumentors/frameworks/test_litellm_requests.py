from agentlog.views.why import why
from tests.model_server import Fail

OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
APP = """
import asyncio, agentlog, litellm

litellm.suppress_debug_info = True
ASK = dict(messages=[{"role": "user", "content": "Hi"}], max_tokens=9, num_retries=0)
STREAM = dict(stream=True, stream_options={"include_usage": True})

def said(chunks):
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)

async def later(model):
    print((await litellm.acompletion(model, **ASK)).choices[0].message.content)
    print(said([chunk async for chunk in await litellm.acompletion(model, **ASK, **STREAM)]))

async def main():
    for model in ("openai/gpt-4o-mini", "anthropic/claude-haiku-4-5"):
        print(litellm.completion(model, **ASK).choices[0].message.content)
        print(said(litellm.completion(model, **ASK, **STREAM)))
        await later(model)
    try:
        litellm.completion(model, **ASK)
    except Exception as error:
        print(type(error))

async def twice():
    await main()
    agentlog.disable()
    await main()

asyncio.run(twice())
"""


def test_each_call_is_one_step_on_sdk_routes_and_its_own_and_the_program_is_unchanged(project, model):
    model.script(*(["Hello."] * 8 + [Fail(400)]) * 2)
    done = project.launch(APP, **model.environment | OFFLINE | {"ANTHROPIC_API_BASE": model.url})
    steps = [step for step in project.steps if step.tag != "log"]  # LiteLLM warns as it likes.
    assert [(step.tag, step.name, step.status, step.answer.streamed) for step in steps] == [
        *[("llm", "gpt-4o-mini", "ok", streamed) for streamed in (False, True) * 2],
        *[("llm", "claude-haiku-4-5", "ok", streamed) for streamed in (False, True) * 2],
        ("llm", "claude-haiku-4-5", "error", False),
    ]
    assert {(step.answer.usage.input, step.answer.out["v"]) for step in steps[:8]} == {(12, "Hello.")}
    assert [step.answer.provider for step in steps] == ["openai"] * 4 + ["anthropic"] * 5
    assert all(step.request_body() for step in steps)

    printed = done.stdout.splitlines()
    assert printed[:9] == printed[9:]
    sent = [(request.path, request.body, request.headers) for request in model.requests]
    assert sent[:9] == sent[9:]


def test_the_error_that_it_logs_before_a_fallback_that_works_is_no_symptom(project, model):
    source = """
        import litellm
        messages = [{"role": "user", "content": "Hi"}]
        litellm.completion("gpt-4o", messages, fallbacks=["gpt-4o-mini"], max_retries=0)
    """
    model.script(Fail(429), "Hello.")
    project.launch(source, **model.environment, **OFFLINE)

    assert [step.status for step in project.steps if step.tag in ("llm", "error")] == ["error", "error", "ok"]
    assert why(project.recording)["symptom"] is None
