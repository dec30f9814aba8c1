"""Generated secrets in configuration text, as a real program's tool reads it."""

import json
import os
import random
from pathlib import Path

from agentlog.settings import CAPTURE_CONTENT
from agentlog.values import capture, plain, redact_text
from agentlog.values.redaction import known
from tests.privacy.configurations import pieces, samples

ORDINARY = Path(__file__).parents[1] / "values" / "ordinary.txt"
READER = """
import json, pathlib
import agentlog

texts = json.loads(pathlib.Path("texts.json").read_text())

@agentlog.tool
def read_file(number):
    return texts[number]

def main():
    for number in range(len(texts)):
        last = read_file(number)
    raise LookupError(read_file(1))

main()
"""


def leaked(made, data):
    """As it is, or escaped as in JSON."""
    present = pieces(data.decode(errors="replace"))
    return [
        label for label, secret, _ in made if present & (pieces(secret) | pieces(json.dumps(secret)[1:-1]))
    ]


def test_no_8_characters_of_a_secret_reach_the_journal_the_context_or_otlp(project, otlp, preloaded):
    made = list(samples(random.Random(0)))
    ordinary = ORDINARY.read_text(encoding="utf-8")
    project.write("texts.json", json.dumps([ordinary, *(text for _, _, text in made)]))
    project.write("app.py", READER)
    export = {"OTEL_EXPORTER_OTLP_ENDPOINT": otlp.url, CAPTURE_CONTENT: "true"}
    project.run_in(preloaded, exits=1, AGENTLOG="true", **export)

    results = [plain(step.end.result.data) for step in project.steps if step.tag == "tool"]
    assert results[0] == ordinary
    assert [
        label for (label, _, _), result in zip(made, results[1:-1], strict=True) if "visible" not in result
    ] == []
    sent = b"".join(otlp.bodies)
    assert sent.count(b"visible") >= len(made)
    assert "<redacted:" in project.context
    assert leaked(made, project.stored_bytes() + "".join(results).encode() + sent) == []


def test_each_text_is_redacted_by_its_own_form_with_no_secret_known(monkeypatch):
    for seed in range(1, 1 + int(os.environ.get("REDACTION_SEEDS", 2))):
        for label, secret, text in samples(random.Random(seed)):
            monkeypatch.setattr(known, "secrets", known.KnownSecrets())
            assert leaked([(label, secret, text)], redact_text(text).encode()) == [], text


def test_each_text_is_redacted_as_a_list_of_its_lines(monkeypatch):
    for label, secret, text in samples(random.Random(0)):
        if label.endswith(("; plain", "; cat -n")):
            monkeypatch.setattr(known, "secrets", known.KnownSecrets())
            stored = repr(capture(text.splitlines(keepends=True)))
            assert leaked([(label, secret, text)], stored.encode()) == [], text


def test_a_password_that_pydantic_shortens_in_an_error_leaves_no_long_part(project):
    secret = "Xk2(vQ9$mB4<tz7]Lw0%rNc5"
    project.write("settings.json", json.dumps({"host": "db.internal.example", "db_password": secret}))
    source = """
        import json, pathlib, pydantic

        class Settings(pydantic.BaseModel):
            db_password: pydantic.SecretStr
            port: int

        Settings(**json.loads(pathlib.Path("settings.json").read_text()))
    """
    assert secret[-16:] in project.launch(source, exits=1).stderr
    assert "Field required" in project.context
    assert leaked([("password", secret, "")], project.stored_bytes()) == []
