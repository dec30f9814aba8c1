"""A failing line may hold a sound step's value, and have a bug of its own."""

import pytest

from agentlog.views.why import why, why_text
from tests.views.investigating import session

PROGRAM = """
    import contextlib, json, agentlog

    search = agentlog.tool(lambda words: [], name="search")
    find = agentlog.tool(lambda id: {"id": id, "total": 12.5, "tax": "0.19"}, name="find")

    def unrelated_check():
        hits, limit = search("kettle"), 0
        assert limit > 0, "a limit must be set"

    def missing_name():
        order = find("A-17")
        return order["total"] * rate

    def missing_folder():
        order = find("A-17")
        open("no/such/folder/" + order["id"], "w")

    def misspelt_option():
        order = find("A-17")
        return json.dumps(order, indnt=2)

    def surplus_argument():
        order = find("A-17")
        return round(order["total"], 2, 3)

    def text_for_a_number():
        order = find("A-17")
        return order["total"] * order["tax"]

    def unpacked_record():
        order = find("A-17")
        return (lambda id, total: total)(**order)

    for name, case in list(globals().items())[-7:]:
        with contextlib.suppress(Exception), agentlog.session(name):
            case()
"""
NAMED = {
    "unrelated_check": None,
    "missing_name": None,
    "missing_folder": None,
    "misspelt_option": None,
    "surplus_argument": None,
    "text_for_a_number": "find",
    "unpacked_record": "find",
}


def test_a_step_is_named_only_if_its_value_can_have_caused_the_error(project):
    project.launch(PROGRAM)
    verdicts = {name: why(session(project, name)) for name in NAMED}

    assert all(verdict["symptom"] for verdict in verdicts.values())
    named = {name: verdict.get("name") for name, verdict in verdicts.items()}
    assert named == NAMED, "\n\n".join(map(why_text, verdicts.values()))


SETTINGS = """
    import contextlib, os, agentlog

    status = agentlog.tool(lambda: "unknown", name="status")

    @agentlog.tool
    def ping():
        raise ConnectionError("the host is away")

    def read(name):
        return os.environ.get(name)

    def pinged():
        with contextlib.suppress(ConnectionError):
            return ping()

    def equal_by_chance():
        status()
        level = os.environ.get("NO_LEVEL", "unknown")
        int(level)

    def unset_variable():
        pinged()
        key = os.getenv("NO_KEY")
        return "Bearer " + key

    def unset_within_the_line():
        pinged()
        read("NO_KEY").lower()

    def swallowed_within_the_line():
        pinged().lower()

    for name, case in list(globals().items())[-4:]:
        with contextlib.suppress(Exception), agentlog.session(name):
            case()
"""


def test_a_value_of_the_environment_is_no_steps_fault(project):
    project.launch(SETTINGS)
    cases = dict.fromkeys(("equal_by_chance", "unset_variable", "unset_within_the_line"))
    cases["swallowed_within_the_line"] = "ping"
    assert {name: why(session(project, name)).get("name") for name in cases} == cases


def test_a_variable_that_a_parent_set_is_traced_to_its_step(project):
    source = """
        import agentlog, os, subprocess, sys
        if day := os.environ.get("DAY"):
            int(day)
        day = agentlog.tool(lambda: "19.11.2031", name="plan")()
        sys.exit(subprocess.call([sys.executable, "app.py"], env=os.environ | {"DAY": day}))
    """
    project.launch(source, exits=1)
    assert why(session(project, "latest"))["name"] == "plan"


@pytest.mark.parametrize(
    ("body", "given", "fault"),
    [
        ("db.execute(text)", "selec 1", "undetermined"),
        ("db.execute(text, ())", "select * from ordrs", "undetermined"),
        ("re.findall(text, 'abc')", "(abc", "undetermined"),
        ("db.execute('select * from ordrs where name = ?', (text,))", "Ann", "tool"),
    ],
)
def test_a_tool_is_not_blamed_for_code_that_the_program_gave_it(project, body, given, fault):
    source = f"""
        import agentlog, re, sqlite3
        db = sqlite3.connect(":memory:")
        @agentlog.tool
        def run(text):
            return {body}
        run({given!r})
    """
    project.launch(source, exits=1)
    verdict = why(session(project, "latest"))
    assert (verdict["name"], verdict["fault"]) == ("run", fault)
