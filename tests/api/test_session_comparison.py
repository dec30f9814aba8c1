import json

TURNS = """
import json, warnings, agentlog

@agentlog.tool
def price(item):
    return cost

def turn(agent, ends=True):
    found = agentlog.start_session(agent, "price a pen")
    price("pen")
    if ends:
        with agentlog.session("helper"):
            agentlog.log("helped")
        agentlog.end_session()
    return found

with warnings.catch_warnings(record=True) as caught:
    found = [agentlog.quick_validate(), str(caught[0].message)]
"""


def test_the_last_two_turns_of_the_asking_process_are_compared(project):
    done = project.launch(f"""{TURNS}
cost = 1
first, second = turn("a"), turn("b")
found.append(agentlog.quick_validate())
cost = 2
turn("c", ends=False)
found += [agentlog.quick_validate(), agentlog.quick_validate(first), agentlog.quick_validate(new=second)]
print(json.dumps(found))
""")
    alone, why, *decisions = json.loads(done.stdout)
    assert (alone, decisions) == ("REVIEW", ["SAFE", "UNSAFE", "UNSAFE", "SAFE"])
    assert "no two sessions" in why


def test_a_turn_that_was_never_ended_does_not_take_in_the_next(project):
    done = project.launch(f"""{TURNS}
cost = 1
first = turn("before", ends=False)
cost = 2
second = turn("after", ends=False)
print(agentlog.quick_validate(), agentlog.validate_refactoring(first, second)["evidence"]["baseline_steps"])
""")
    assert done.stdout == "UNSAFE 1\n"
    asked = project.run("python", "-c", "import agentlog; print(agentlog.quick_validate())")
    assert asked.stdout == "UNSAFE\n"


def test_the_last_two_runs_are_compared_whether_the_asker_is_recorded_or_not(project):
    for cost in (1, 2):
        project.launch(f"import agentlog; agentlog.tool(abs)(-1); agentlog.tool('price')(lambda: {cost})()")
    project.write(
        "ask.py",
        """
        import agentlog
        print(agentlog.quick_validate(), agentlog.validate_refactoring("latest~1", "latest")["decision"])
        try:
            agentlog.validate_refactoring("before", "after")
        except LookupError as error:
            print(error)
        """,
    )
    for switch in (None, "true", "true"):
        decisions, refusal = project.run("python", "ask.py", AGENTLOG=switch).stdout.splitlines()
        assert decisions == "UNSAFE UNSAFE"
        assert refusal.startswith('no session "before"')
