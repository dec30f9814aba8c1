"""Output that is saved while its step runs may stop anywhere, even in the middle of a secret."""

import json

import pytest

from agentlog.values import redact_unfinished

KEY = "sk-proj-" + "Zq7Xw2Lm9Rk4Tb8Vn3Yp6Hd1Fs5Gc0Ja"
PASSWORD = "Vb9xKq2zWm7j"
PHRASE = "quokka zither 7 fjord xylem"
PEM = "MIIEvQ9BADxNBgkqhkiG9w0BzQEFzzSCBKcwggSjzgEzzoIBzQC7VJTUt9Us8cKj"


def in_threes(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def as_events(text):
    return "".join(f"data: {json.dumps({'delta': piece})}\n\n" for piece in in_threes(text))


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"using {KEY} now", KEY[8:]),
        (f"密钥是{KEY}。", KEY[8:]),
        (f"password={PASSWORD}\n", PASSWORD),
        (f"Authorization: Bearer {PASSWORD}{PASSWORD[::-1]}\n", PASSWORD),
        (f"postgres://app:{PASSWORD}@db/shop", PASSWORD),
        (json.dumps({"user": "ada", "password": PASSWORD}), PASSWORD),
        (json.dumps({"password": f"{PASSWORD} {PASSWORD[::-1]}"}), PASSWORD),
        (repr({"api_key": f"{PASSWORD} {PASSWORD[::-1]}"}), PASSWORD),
        (f"-----BEGIN PRIVATE KEY-----\n{PEM}\n{PEM[::-1]}\n-----END PRIVATE KEY-----\n", PEM),
        (f"logging in with {PHRASE}.", PHRASE),
        ("\n".join(["it is", *in_threes(PHRASE), ""]), PHRASE),
        (as_events(f"use {KEY} now"), KEY[8:]),
        (as_events(f"use {PHRASE} now"), PHRASE),
    ],
)
def test_no_part_of_a_secret_is_kept_wherever_the_text_stops(text, secret, monkeypatch):
    monkeypatch.setenv("VAULT_PASSWORD", PHRASE)
    parts = {secret[start : start + 4] for start in range(len(secret) - 3)}
    # From the shortest, since a whole secret would be known from then on.
    for end in range(len(text) + 1):
        kept = redact_unfinished(text[:end])
        joined = kept.replace('"}\n\ndata: {"delta": "', "").replace("\n", "")
        assert not any(part in joined for part in parts), kept


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("reading path/to/file.csv\n", "reading path/to/file.csv\n"),
        ("one\ntwo\nwaiting for the lo", "one\ntwo\nwaiting for the …"),
        ("正在连接", "正在连接"),
        ("", ""),
    ],
)
def test_other_text_loses_at_most_its_unfinished_word(text, kept):
    assert redact_unfinished(text) == kept
