import json

import pytest

from agentlog.replay.fork.edited_messages import MAX_BYTES, read_edit
from agentlog.replay.fork.fork_request import Edit, ForkError
from agentlog.wire.chat import CHAT
from agentlog.wire.responses import RESPONSES

MESSAGES = [{"role": "system", "content": "Soyez bref."}, {"role": "user", "content": "Où est 東京?\n"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    for data, fields in ((MESSAGES, {}), ({"messages": MESSAGES, "seed": 1}, {"seed": 1})):
        saved = json.dumps(data, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
        assert read_edit(saved, "m.json", CHAT) == Edit(MESSAGES, fields)


def test_responses_takes_a_text_and_items_with_no_role():
    assert read_edit(b'{"input": "Hi"}', "m.json", RESPONSES) == Edit(fields={"input": "Hi"})
    assert read_edit(b'[{"type": "reasoning"}]', "m.json", RESPONSES) == Edit([{"type": "reasoning"}])


GOOD = b'{"role": "user", "content": "Hi"}'


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (b" \n", "line 1: it is empty"),
        (b"\n[]", "line 2: expected an array"),
        (b'{"model": "m"}', "line 1: expected an array"),
        (b"[\r\n%s\r\n%s]" % (GOOD, GOOD), "line 3: JSON is malformed"),
        (b"[\n%s,\n" % GOOD, "line 2: Input data was truncated"),
        (b'{"messages": [%s],\n"seed": NaN}' % GOOD, "line 2: JSON is malformed.* at: NaN"),
        (b'[%s,\n{"role": "user", "content": "caf\xe9"}]' % GOOD, "line 2: not UTF-8"),
        (b'{"messages": [\n%s,\n%s,\n{"content": "x"}]}' % (GOOD, GOOD), 'line 4: message 3 has no "role"'),
        (b'[%s,\n{"role": "user", "contnet": "x"}]' % GOOD, 'line 2: message 2 has no "content"'),
        (b'[%s,\n"Hi"]' % GOOD, "line 2: message 2 is not an object"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(saved, said):
    with pytest.raises(ForkError, match=f"^m.json, {said}"):
        read_edit(saved, "m.json", CHAT)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(ForkError, match="limit of 32 MB"):
        read_edit(bytes(MAX_BYTES + 1), "m.json", CHAT)
