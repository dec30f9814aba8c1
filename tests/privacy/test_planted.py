import itertools
import re

import pytest

from agentlog.settings import CAPTURE_CONTENT
from tests.privacy.planted_secrets import NAMED_ELSEWHERE, OUTSIDE, PLACES, found, made_up, plant, printed

KEYS = {
    "openai": lambda body: "sk-" + "proj-" + body,
    "anthropic": lambda body: "sk-" + "ant-api03-" + body,
    "github": lambda body: "gh" + "p_" + body,
    "google": lambda body: "AI" + "za" + body,
    "aws": lambda body: "AK" + "IA" + body[:16].upper(),
    "jwt": lambda body: "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + body,
}
SECRETS = KEYS | {
    "private key": lambda body: "-----BEGIN " + f"PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----",
    "bearer": lambda body: "Bearer " + body,
    "connection string": lambda body: f"postgres://app:{body}@db/orders",
    "url key": lambda body: f"https://example.com/v1?key={body}",
    "assignment": lambda body: f"DB_PASSWORD={body}",
    "json": lambda body: f'{{"client_secret": "{body}"}}',
    "environment": lambda body: body,
}
RUNS = [{CAPTURE_CONTENT: "true"}, {"OWN_PROVIDER": "1"}]
KINDS_PER_RUN = 1


def is_a_name(place):
    return "name of" in place


@pytest.mark.parametrize("run", range(len(RUNS)))
def test_no_part_of_a_planted_secret_is_stored_sent_or_printed(
    project, model, otlp, monkeypatch, preloaded, run
):
    bodies, plants, variables = {}, [], dict(RUNS[run])
    for number, place in enumerate(PLACES + OUTSIDE):
        kinds = KEYS if place == "git branch" else SECRETS
        first = number + run * KINDS_PER_RUN
        for kind in itertools.islice(itertools.cycle(kinds), first, first + KINDS_PER_RUN):
            body = bodies[place, kind] = made_up(place + kind)
            plants.append((place, kinds[kind](body)))
            if kind == "environment":
                variables[f"SHOP_{number}_TOKEN"] = body
    for place in NAMED_ELSEWHERE:
        bodies[place, "password"] = made_up(place)[:14]
        plants.append((place, bodies[place, "password"]))
    assert len(plants) * len(RUNS) > 300
    plant(project, model, otlp, plants, preloaded if run else None, **variables)

    # What a program puts on its own spans and sends through its own exporter is not ours to change.
    is_theirs = "OWN_PROVIDER" in variables
    ours = {key: body for key, body in bodies.items() if not (is_theirs and key[0].startswith("their span"))}
    assert {
        "stored": found(bodies, project.stored_bytes()),
        "sent": found(ours, b"".join(otlp.bodies)),
        "printed": found(bodies, printed(project, monkeypatch, every=150)),
    } == {"stored": [], "sent": [], "printed": []}


def test_an_ordinary_word_is_recorded_from_these_places_and_cannot_drive_a_terminal(
    project, model, otlp, monkeypatch, preloaded
):
    """The control: a place from which nothing is ever recorded would prove nothing above."""
    words = {place: made_up(place) for place in PLACES + OUTSIDE}
    controls = "\x1b]0;title\x07\x1b[2J\r\x08\x9b1m\u202e"
    plants = [
        (place, word + ("\u202e" if place == "git branch" else controls)) for place, word in words.items()
    ]
    plant(project, model, otlp, plants, preloaded)
    recorded = found(words, project.stored_bytes() + b"".join(otlp.bodies))
    # Of this only the type is recorded.
    assert set(words) - set(recorded) == {"tool: array"}
    shown = printed(project, monkeypatch, every=25).decode() + project.context
    assert "title" in shown
    assert not re.findall(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", shown)


def test_shapes_mode_keeps_no_word_and_still_says_where_and_what(
    project, model, otlp, monkeypatch, preloaded
):
    words = {place: made_up(place) for place in PLACES + OUTSIDE if not is_a_name(place)}
    plant(
        project,
        model,
        otlp,
        list(words.items()),
        preloaded,
        AGENTLOG_VALUES="shapes",
        **{CAPTURE_CONTENT: "true"},
    )
    assert {
        "stored": found(words, project.stored_bytes()),
        "sent": found(words, b"".join(otlp.bodies)),
        "printed": found(words, printed(project, monkeypatch, every=50)),
    } == {"stored": [], "sent": [], "printed": []}
    for fact in ("LookupError", "planter.py:", "crash", '"t":"list","n":7,"it":"float"'):
        assert fact in project.context
