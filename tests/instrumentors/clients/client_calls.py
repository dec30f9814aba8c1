"""Calls a model through each client in a group, and prints what each case saw.

A case's name is in its prompt, where the server reads what to do. Each case gives plain data.
"""

import asyncio
import contextlib
import inspect
import json
import os
import pickle
import sys

URL = os.environ["MODEL_URL"]
CHAT = f"{URL}/v1/chat/completions"
CASES = {}


def cases(*behaviours):
    def add(function):
        for behaviour in behaviours:
            CASES[f"{function.__name__}-{behaviour}"] = function

    return add


def said(prompt):
    return [{"role": "user", "content": prompt}]


def asking(prompt, **more):
    return {"model": "gpt-4o-mini", "messages": said(prompt), **more}


def streaming(prompt):
    return asking(prompt, stream=True, stream_options={"include_usage": True})


def facts(response, status):
    return [type(response).__name__, status, response.headers.get("x-gateway-cost")]


def dumped(value):
    return [type(value).__name__, value.model_dump(mode="json", exclude={"sdk_http_response"})]


def http_clients():
    import urllib.error
    import urllib.request

    import aiohttp
    import boto3
    import botocore.config
    import httpx
    import httpx2
    import requests
    import urllib3

    plain, streamed = ("fine", "gzip", "refused", "gone"), ("fine", "azure", "breaks", "left")

    def lines(prompt, source):
        found = []
        for line in source:
            found.append(line if type(line) is str else line.decode())
            if prompt.endswith("left") and len(found) == 3:
                break
        return found

    for library in (httpx, httpx2):

        def post(prompt, library=library):
            response = library.post(CHAT, json=asking(prompt), follow_redirects=True)
            return facts(response, response.status_code), response.json()

        async def stream(prompt, library=library):
            async with (
                library.AsyncClient() as client,
                client.stream("POST", CHAT, json=streaming(prompt)) as got,
            ):
                return facts(got, got.status_code), [line async for line in got.aiter_lines()]

        post.__name__, stream.__name__ = f"{library.__name__}_post", f"{library.__name__}_async_stream"
        cases(*plain, "moved")(post)
        cases("fine", "breaks")(stream)

    @cases(*plain, "moved", "retried")
    def requests_post(prompt):
        retry = urllib3.Retry(2, connect=0, read=0, allowed_methods=None, status_forcelist=[429])
        with requests.Session() as session:
            session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry))
            response = session.post(CHAT, data=json.dumps(asking(prompt)))
        return facts(response, response.status_code), response.json()

    @cases(*streamed)
    def requests_stream(prompt):
        with requests.post(CHAT, json=streaming(prompt), stream=True) as response:
            return facts(response, response.status_code), lines(prompt, response.iter_lines())

    @cases(*plain)
    def urllib3_post(prompt):
        response = urllib3.request("POST", CHAT, json=asking(prompt))
        return facts(response, response.status), response.json()

    @cases("fine", "refused", "gone")
    def urllib_post(prompt):
        try:
            response = urllib.request.urlopen(CHAT, json.dumps(asking(prompt)).encode())
        except urllib.error.HTTPError as error:
            response = error
        return facts(response, response.status), json.load(response)

    @cases("fine", "azure", "left")
    def urllib_stream(prompt):
        with urllib.request.urlopen(
            urllib.request.Request(CHAT, json.dumps(streaming(prompt)).encode())
        ) as got:
            return facts(got, got.status), lines(prompt, got)

    @cases(*plain, "moved")
    async def aiohttp_post(prompt):
        async with (
            aiohttp.ClientSession(f"{URL}/v1/") as session,
            session.post("chat/completions", json=asking(prompt)) as got,
        ):
            return facts(got, got.status), type(got.content).__name__, await got.json()

    @cases("fine", "azure", "breaks")
    async def aiohttp_stream(prompt):
        async with aiohttp.request("POST", CHAT, json=streaming(prompt)) as got:
            return facts(got, got.status), [line.decode() async for line in got.content]

    @cases("fine")
    def gemini_array_stream(prompt):
        body = {"contents": [{"parts": [{"text": prompt}]}]}
        return requests.post(f"{URL}/v1beta/models/gemini-2.5-flash:streamGenerateContent", json=body).json()

    retries = botocore.config.Config(retries={"mode": "standard", "total_max_attempts": 3})
    bedrock = boto3.client("bedrock-runtime", endpoint_url=URL, config=retries)

    def conversing(prompt):
        return {
            "modelId": "amazon.nova-lite-v1:0",
            "messages": [{"role": "user", "content": [{"text": prompt}]}],
        }

    @cases("fine", "refused", "retried")
    def boto_converse(prompt):
        reply = bedrock.converse(**conversing(prompt))
        return reply.pop("ResponseMetadata")["RetryAttempts"], reply

    @cases("fine", "errs")
    def boto_converse_stream(prompt):
        return list(bedrock.converse_stream(**conversing(prompt))["stream"])

    bodies = {
        "anthropic.claude-3-haiku-20240307-v1:0": lambda text: {
            "anthropic_version": "1",
            "messages": said(text),
        },
        "meta.llama3-8b-instruct-v1:0": lambda text: {"prompt": text},
    }

    @cases("claude", "llama")
    def boto_invoke(prompt):
        model = next(name for name in bodies if prompt.rpartition("-")[2] in name)
        return json.load(bedrock.invoke_model(modelId=model, body=json.dumps(bodies[model](prompt)))["body"])

    @cases("claude", "llama")
    def boto_invoke_stream(prompt):
        model = next(name for name in bodies if prompt.rpartition("-")[2] in name)
        reply = bedrock.invoke_model_with_response_stream(
            modelId=model, body=json.dumps(bodies[model](prompt))
        )
        return [json.loads(event["chunk"]["bytes"]) for event in reply["body"]]

    @cases("vectors")
    def boto_embed(prompt):
        body = json.dumps({"inputText": prompt})
        return json.load(bedrock.invoke_model(modelId="amazon.titan-embed-text-v2:0", body=body)["body"])


def sdks():
    import openai

    client = openai.OpenAI()

    @cases("fine", "azure")
    def openai_stream(prompt):
        raw = client.chat.completions.with_raw_response.create(**streaming(prompt))
        return raw.headers.get("x-gateway-cost"), [chunk.to_dict() for chunk in raw.parse()]

    @cases("fine")
    async def openai_over_aiohttp(prompt):
        async with openai.AsyncOpenAI(http_client=openai.DefaultAioHttpClient()) as over:
            return dumped(await over.chat.completions.create(**asking(prompt)))

    import litellm

    litellm.suppress_debug_info = True
    vertex = {"vertex_project": "p", "vertex_location": "us-central1"}
    routes = {
        "gemini": {"model": "gemini/gemini-2.5-flash", "api_base": f"{URL}/v1beta", "api_key": "test-key"},
        "vertex": {"model": "vertex_ai/gemini-2.5-flash", "api_base": URL, **vertex},
        "bedrock": {"model": "bedrock/amazon.nova-lite-v1:0", "aws_bedrock_runtime_endpoint": URL},
        "ollama": {"model": "ollama_chat/llama3", "api_base": URL},
        "generate": {"model": "ollama/llama3", "api_base": URL},
    }
    # A token that is still good, so that none is fetched.
    from google.oauth2.credentials import Credentials
    from litellm.llms.vertex_ai.vertex_llm_base import VertexBase

    VertexBase.load_auth = lambda *_, **__: (Credentials("test-token"), "p")

    @cases(*routes)
    def litellm_completion(prompt):
        reply = litellm.completion(messages=said(prompt), **routes[prompt.rpartition("-")[2]])
        return reply.choices[0].message.content, reply.usage.total_tokens

    @cases(*routes)
    async def litellm_async_stream(prompt):
        stream = await litellm.acompletion(
            messages=said(prompt), stream=True, **routes[prompt.rpartition("-")[2]]
        )
        return [chunk.choices[0].delta.content async for chunk in stream]

    @cases("retried")
    def litellm_gemini_again(prompt):
        return (
            litellm.completion(messages=said(prompt), num_retries=2, **routes["gemini"])
            .choices[0]
            .message.content
        )

    @cases("refused")
    async def litellm_gemini_async_again(prompt):
        try:
            await litellm.acompletion(messages=said(prompt), num_retries=2, **routes["gemini"])
        except litellm.BadRequestError as error:
            return ["too long" in str(error)]

    @cases("retried", "refused")
    def litellm_over_sdk_again(prompt):
        """The SDK tries twice, and then LiteLLM calls it anew."""
        assert pickle.loads(pickle.dumps(litellm.completion)) is litellm.completion
        return litellm.completion(**asking(prompt), num_retries=1).choices[0].message.content

    deployments = [{"model_name": "any", "litellm_params": routes["gemini"]}]
    router = litellm.Router(model_list=deployments, num_retries=2, disable_cooldowns=True)

    @cases("retried")
    async def litellm_gemini_router(prompt):
        return (await router.acompletion("any", said(prompt))).choices[0].message.content

    @cases("retried")
    def litellm_gemini_sync_router(prompt):
        return router.completion("any", said(prompt)).choices[0].message.content


def other_clients():
    import cohere
    import dspy
    import groq
    import ollama
    from google import genai
    from mistralai.client import Mistral
    from mistralai.client.utils import BackoffStrategy, RetryConfig

    retries = {"attempts": 3, "initial_delay": 0.01, "jitter": 0.01}
    google = genai.Client(api_key="test-key", http_options={"base_url": URL, "retry_options": retries})
    flash = "gemini-2.5-flash"

    @cases("fine", "refused", "retried")
    def gemini(prompt):
        return dumped(google.models.generate_content(model=flash, contents=prompt))

    @cases("fine")
    def gemini_stream(prompt):
        return list(map(dumped, google.models.generate_content_stream(model=flash, contents=prompt)))

    @cases("fine")
    async def gemini_async_stream(prompt):
        stream = await google.aio.models.generate_content_stream(model=flash, contents=prompt)
        return [dumped(each) async for each in stream]

    @cases("vectors")
    def gemini_embed(prompt):
        return dumped(google.models.embed_content(model="gemini-embedding-001", contents=prompt))

    local = ollama.Client(URL)

    @cases("fine", "refused")
    def ollama_chat(prompt):
        return dumped(local.chat("llama3", said(prompt)))

    @cases("fine", "errs")
    async def ollama_async_stream(prompt):
        return [
            dumped(each)
            async for each in await ollama.AsyncClient(URL).chat("llama3", said(prompt), stream=True)
        ]

    @cases("fine")
    def ollama_generate_stream(prompt):
        return list(map(dumped, local.generate("llama3", prompt, stream=True)))

    @cases("vectors")
    def ollama_embed(prompt):
        return dumped(local.embed("nomic", prompt))

    fast = groq.Groq(api_key="test-key", base_url=URL)

    @cases("fine", "refused", "retried")
    def groq_chat(prompt):
        return dumped(fast.chat.completions.create(**asking(prompt)))

    @cases("fine")
    def groq_stream(prompt):
        counted = {"stream_options": {"include_usage": True}}
        return list(
            map(dumped, fast.chat.completions.create(**asking(prompt), stream=True, extra_body=counted))
        )

    again = RetryConfig("backoff", BackoffStrategy(1, 2, 1, 60_000), False)
    mistral = Mistral(api_key="test-key", server_url=URL, retry_config=again)

    @cases("fine", "retried")
    def mistral_chat(prompt):
        return dumped(mistral.chat.complete(**asking(prompt)))

    @cases("uncounted")
    async def mistral_async_stream(prompt):
        return [dumped(each.data) async for each in await mistral.chat.stream_async(**asking(prompt))]

    two, one = (kind(api_key="test-key", base_url=URL) for kind in (cohere.ClientV2, cohere.Client))

    @cases("fine", "refused", "retried")
    def cohere_chat(prompt):
        return dumped(two.chat(model="command-r", messages=said(prompt), request_options={"max_retries": 2}))

    @cases("fine")
    def cohere_stream(prompt):
        return list(map(dumped, two.chat_stream(model="command-r", messages=said(prompt))))

    @cases("fine")
    def cohere_v1_stream(prompt):
        return list(map(dumped, one.chat_stream(message=prompt)))

    @cases("vectors")
    def cohere_embed(prompt):
        return dumped(two.embed(model="embed-v4.0", texts=[prompt], input_type="search_query"))

    lm = dspy.LM("openai/gpt-4o-mini", api_base=f"{URL}/v1", cache=False)

    @cases("fine", "refused", "retried")
    def dspy_call(prompt):
        return lm(prompt)

    @cases("fine")
    async def dspy_async(prompt):
        return await lm.acall(prompt)


async def main():
    seen = {}
    for name, function in CASES.items():
        try:
            result = function(f"case:{name}")
            seen[name] = await result if inspect.isawaitable(result) else result
        except Exception as error:
            seen[name] = {"raised": type(error).__name__}
    return seen


globals()[sys.argv[1]]()
with contextlib.redirect_stdout(sys.stderr):
    results = asyncio.run(main())
print(json.dumps(results))
