"""A failing line may hold a sound step's value, and have a bug of its own."""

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
