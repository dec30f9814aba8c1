"""A secret that a generator yields, or a tool prints, in pieces."""

import json

import msgspec
import pytest
from openai.types.chat import ChatCompletionChunk

import agentlog
from agentlog.capture.tools.output import Transcript
from agentlog.capture.tools.yields import Yields
from agentlog.values import plain, restore

KNOWN = "Vx7#kQ2m-Lp9z$Rt4Wb8n"
SHAPED = "sk-ant-api03-" + "Hq3vNm5Xw9Rt2Yp6Kd8sLf4Gc7Jb1Zx0"


def chunk(text, index=0):
    choice = {"index": index, "delta": {"content": text}}
    return ChatCompletionChunk(id="c", object="chat.completion.chunk", created=1, model="m", choices=[choice])


class Delta:
    def __init__(self, text):
        self.text = text


def event(text):
    return f"data: {json.dumps({'delta': text})}\n\n"


def split(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


def of_events(text):
    return "".join(json.loads(line[6:])["delta"] for line in text.splitlines() if line)


def of_chunks(chunks):
    return "".join(each.choices[0].delta.content for each in chunks if each.choices[0].index == 0)


# How the deltas are passed on, and how a reader would join them again.
FORMS = {
    "text": (list, "".join),
    "bytes": (lambda deltas: [each.encode() for each in deltas], lambda items: b"".join(items).decode()),
    "events": (lambda deltas: list(map(event, deltas)), lambda items: of_events("".join(items))),
    "events cut anywhere": (
        lambda deltas: split("".join(map(event, deltas)).encode(), 7),
        lambda items: of_events(b"".join(items).decode()),
    ),
    "bare events": (
        lambda deltas: [f"data: {each}\n\n" for each in deltas],
        lambda items: "".join(each[6:-2] for each in items),
    ),
    "dicts": (
        lambda deltas: [{"token": each} for each in deltas],
        lambda items: "".join(each["token"] for each in items),
    ),
    "pairs": (
        lambda deltas: [("text", each) for each in deltas],
        lambda items: "".join(text for _, text in items),
    ),
    "chunks of two choices": (
        lambda deltas: [one for each in deltas for one in (chunk(each), chunk("no", 1))],
        of_chunks,
    ),
    "all so far": (
        lambda deltas: ["".join(deltas[: end + 1]) for end in range(len(deltas))],
        " ".join,
    ),
}


def recorded(items):
    yields = Yields(None)
    for item in items:
        yields.add(item)
    return yields.value()


def leaks(secret, text):
    return [part for start in range(len(secret) - 7) if (part := secret[start : start + 8]) in text]


@pytest.fixture(autouse=True)
def known(monkeypatch):
    monkeypatch.setenv("STREAMED_PASSWORD", KNOWN)


@pytest.mark.parametrize("form", FORMS)
def test_a_secret_is_redacted_across_the_items_which_keep_their_number_and_form(form):
    make, join = FORMS[form]
    for secret in (KNOWN, SHAPED):
        for size in (1, 4, 40):
            items = make(split(f"Your key is {secret} so keep it safe.", size))
            value = recorded(items)
            again = restore(value.data)
            assert list(map(type, again)) == list(map(type, items))
            assert value.kept == "redacted"
            assert "<redacted:" in join(again)
            assert not leaks(secret, join(again) + json.dumps(value.d))
            assert form == "dicts" or join(again).endswith("keep it safe.")


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_text_comes_through_unchanged(form):
    items = FORMS[form][0](split('The "key" point: a token is not a password. Más tarde.', 3))
    value = recorded(items)
    assert (value.kept, restore(value.data)) == ("exact", items)


def test_one_line_of_a_file_does_not_swallow_the_next():
    assert recorded(["DB_PASSWORD=Jx82-mmQa71", "HOST=db", "PORT=5"]).data[1:] == ["HOST=db", "PORT=5"]


def test_a_secret_that_ends_one_record_does_not_swallow_the_next():
    addresses = ["https://shop.test/a?api_key=Jx82mmQa71Zp", "https://shop.test/b"]
    assert recorded({"next": each} for each in addresses).data[1] == {"next": "https://shop.test/b"}


def test_quoted_texts_in_streamed_code_are_not_joined():
    deltas = split('ask("api_key=")\nshow("Welcome-2-the-shop")\n', 4)
    assert recorded(deltas).data == deltas


def test_items_that_have_no_snapshot_show_no_secret_in_the_preview():
    preview = recorded(map(Delta, split(KNOWN, 7))).d["preview"]
    assert "".join(each["text"] for each in preview) == "<redacted:known>"


def test_the_first_megabyte_is_kept_and_the_cut_leaves_no_part_of_a_secret():
    value = recorded([*["word " * 2000] * 99, "word " * 1936, *split(f" {SHAPED} ", 5), "end"])
    assert value.is_cut
    assert 990_000 < len(msgspec.json.encode(value.data)) < 1_020_000
    assert "".join(plain(value.data)[100:]).startswith(" <redacted:")


@pytest.mark.parametrize("frame", [str, event, "{}\n".format])
def test_what_is_printed_in_pieces_is_redacted_across_them(frame):
    printed = Transcript()
    for delta in split(f"It is {KNOWN} now", 3):
        printed.add(frame(delta))
    text = of_events(printed.text()) if frame is event else printed.text().replace("\n", "")
    assert text == "It is <redacted:known> now"


def test_generators_replay_without_the_secret_and_a_cut_result_is_refused(project):
    project.write(
        "app.py",
        """
        import asyncio, os, agentlog

        text = "key " + os.environ["STREAMED_PASSWORD"] + " end"

        @agentlog.tool
        def deltas():
            yield from (text[at : at + 3] for at in range(0, len(text), 3))

        @agentlog.tool
        async def async_deltas():
            for at in range(0, len(text), 3):
                yield text[at : at + 3]

        @agentlog.tool
        def large():
            return "word " * 220_000

        async def main():
            print("".join(deltas()), "".join([each async for each in async_deltas()]), flush=True)
            print("length", len(large()))

        asyncio.run(main())
        """,
    )
    project.run("python", "app.py", AGENTLOG="true")
    assert ["".join(step.result.data) for step in project.steps[:2]] == ["key <redacted:known> end"] * 2
    assert "was too large, and was cut" in project.run("agentlog", "replay").stderr
    done = project.agentlog("replay", "--live-tool", "large")
    assert "key <redacted:known> end key <redacted:known> end" in done.stdout + done.stderr


def test_a_secret_that_a_tool_names_in_its_output_or_its_result_is_hidden_in_the_other(recorded):
    @agentlog.tool
    def connect():
        print("password=plum-42-tree, then pear-17-bush")
        return ["used plum-42-tree and pear-17-bush", {"api_key": "pear-17-bush"}]

    connect()
    (step,) = recorded.steps()
    assert step.end.stdout.startswith("password=")
    assert "plum" not in repr(step.end)
    assert "pear" not in repr(step.end)
