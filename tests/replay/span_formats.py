"""Asks one question through each format's own library, and prints what each understood of the reply."""

import json
import sys

GROUP, URL = sys.argv[1:]
MODEL, TEXT = "gpt-4o", "Refund A-1."
ASKING = {"model": MODEL, "messages": [{"role": "user", "content": TEXT}]}


def sdks():
    import boto3
    import openai

    keys = {"aws_access_key_id": "a", "aws_secret_access_key": "b"}
    bedrock = boto3.client("bedrock-runtime", "us-east-1", endpoint_url=URL, **keys)
    conversing = {"modelId": MODEL, "messages": [{"role": "user", "content": [{"text": TEXT}]}]}

    def invoked(body):
        reply = bedrock.invoke_model_with_response_stream(modelId=MODEL, body=json.dumps(body))
        return [json.loads(event["chunk"]["bytes"]) for event in reply["body"]]

    text, use = bedrock.converse(**conversing)["output"]["message"]["content"]
    yield text["text"], use["toolUse"]["name"], use["toolUse"]["input"]

    events = list(bedrock.converse_stream(**conversing)["stream"])
    text, use = (each["contentBlockDelta"]["delta"] for each in events if "contentBlockDelta" in each)
    (start,) = (each["contentBlockStart"]["start"] for each in events if "contentBlockStart" in each)
    yield text["text"], start["toolUse"]["name"], json.loads(use["toolUse"]["input"])

    events = invoked({"anthropic_version": "1", "messages": ASKING["messages"]})
    text, use = (each["delta"] for each in events if each["type"] == "content_block_delta")
    _, start = (each["content_block"] for each in events if "content_block" in each)
    yield text["text"], start["name"], json.loads(use["partial_json"])

    yield "".join(each["generation"] for each in invoked({"prompt": TEXT}))
    completions = openai.OpenAI(base_url=URL).completions
    yield completions.create(model=MODEL, prompt=TEXT).choices[0].text
    chunks = completions.create(model=MODEL, prompt=TEXT, stream=True)
    yield "".join(choice.text for chunk in chunks for choice in chunk.choices)


def other_clients():
    import cohere
    import ollama
    from google import genai

    google = genai.Client(http_options={"base_url": URL})
    asking = {"model": MODEL, "contents": TEXT}
    for reply in (google.models.generate_content(**asking), *google.models.generate_content_stream(**asking)):
        yield reply.parts[0].text, reply.function_calls[0].name, reply.function_calls[0].args

    local = ollama.Client(URL)
    for reply in (local.chat(**ASKING), next(iter(list(local.chat(**ASKING, stream=True))))):
        called = reply.message.tool_calls[0].function
        yield reply.message.content, called.name, called.arguments

    two, one = cohere.ClientV2(base_url=URL), cohere.Client(base_url=URL)
    message = two.chat(**ASKING).message
    called = message.tool_calls[0].function
    yield message.content[0].text, called.name, json.loads(called.arguments)

    deltas = {event.type: getattr(event, "delta", None) for event in two.chat_stream(**ASKING)}
    start, rest = (deltas[f"tool-call-{part}"].message.tool_calls.function for part in ("start", "delta"))
    yield deltas["content-delta"].message.content.text, start.name, json.loads(rest.arguments)

    asking = {"model": MODEL, "message": TEXT}
    for reply in (one.chat(**asking), list(one.chat_stream(**asking))[-1].response):
        yield reply.text, reply.tool_calls[0].name, reply.tool_calls[0].parameters

    yield local.generate(MODEL, TEXT).response
    yield "".join(each.response for each in local.generate(MODEL, TEXT, stream=True))


print(json.dumps(list(globals()[GROUP]())))
