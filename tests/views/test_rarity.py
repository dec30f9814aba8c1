"""What the budget is spent on when no failure leads to it."""

from tests.views.recordings import Script, error, lines_of


def poll(script, times=100):
    for n in range(times):
        script.tool("poll", {"depth": 1000 + n, "state": ("idle", "busy", "busy")[n % 3]}, queue=f"q-{n}")


def test_rare_steps_that_pass_a_value_on_come_before_recent_ones_and_ones_that_say_nothing():
    script = Script()
    poll(script)
    script.tool("find_place", {"place": "us-ma-0217"}, name="Cambridge")
    script.tool("forecast", "snow", place="us-ma-0217")
    for name in "abcdefgh":
        script.tool(f"tidy_{name}", None, turn=3)
    poll(script)
    assert [line["tool"] for line in lines_of(script.context(200), "tool")][:2] == ["find_place", "forecast"]


def test_every_job_and_every_kind_of_outcome_has_an_example():
    script = Script()
    for n in range(300):
        script.tool("route", ("air", "sea", "rail")[n // 100], parcel=f"P-{n}")
    poll(script, 2000)
    context = script.context(1000)
    assert [word for word in ("air", "sea", "rail", "idle", "busy") if f'"{word}"' not in context] == []


def test_the_calls_of_a_job_that_have_no_line_are_rows():
    script = Script()
    poll(script)
    for n in range(9):
        script.tool("weigh", (n, "kg") if n else 20.5, item=f"item-{n}")
    poll(script)
    context = script.context(600)
    lines = [line for line in lines_of(context, "tool") if line["tool"] == "weigh"]
    [rows] = [line["more_calls"] for line in lines if "more_calls" in line]
    assert sorted([*(line["step"] for line in lines), *(row[0] for row in rows)]) == list(range(101, 110))
    assert rows[0] == [103, {"item": "item-2"}, {"t": "tuple", "v": [2, "kg"]}]


def test_spare_room_is_not_filled_with_rows_of_a_routine_job():
    script = Script()
    for n in range(400):
        script.step("log", "checked a shelf", {"shelf": 1_000 + n})
    assert [len(line["more_calls"]) for line in lines_of(script.context()) if "more_calls" in line] == [11]


def test_a_run_that_fits_has_a_line_for_every_step():
    script = Script()
    poll(script, 30)
    assert len(lines_of(script.context(), "tool")) == 30


def test_a_step_that_names_the_id_of_a_failure_is_shown():
    script = Script()
    for n in range(60):
        script.tool("archive", True, path=f"reports/{n + 100}-final.pdf")
    poll(script)
    script.fail(error(values={"name": "open 117-final.pdf"}))
    assert "reports/117-final.pdf" in script.context(300)


def test_a_value_that_does_not_fit_keeps_its_keys_and_numbers():
    script = Script()
    hits = [{"text": "lorem ipsum " * 50, "score": score} for score in (0.91, 0.12)]
    script.tool("search", hits, query="refunds")
    script.tool("batch", {"items": {f"u-{n}": "x" * 40 for n in range(50)}, "skipped": ["u-17"]})
    search, batch = (line["result"]["v"] for line in lines_of(script.context(300), "tool"))
    assert [hit["score"] for hit in search] == [0.91, 0.12]
    assert batch["skipped"] == ["u-17"]
