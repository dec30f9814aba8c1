import codecs
import json
from concurrent.futures import ThreadPoolExecutor

from tests.dashboard.dashboard_client import go_on, serving, waiting_agent
from tests.model_server import Say


def test_a_held_call_is_forked_with_no_key_and_the_original_goes_on_unchanged(project, model):
    with serving(project, model) as dashboard:
        assert dashboard.get("/runs") == []
        with waiting_agent(project, model) as agent:
            [run] = dashboard.get("/runs")
            home = f"/runs/{run['id']}"
            assert dashboard.post(f"{home}/pause")["paused"]
            go_on(agent)
            [held] = dashboard.until(home, lambda run: run["held"])["held"]
            pending = dashboard.get(f"{home}/spans/{held['span_id']}/request")["messages"]
            edited = [{"role": "system", "content": "Give the amount as a number."}, *pending[1:]]
            fork = dashboard.post(
                f"{home}/fork",
                span_id=held["span_id"],
                edited_messages=edited,
                notes="one",
                expected_output="84.5}",
            )["new_run_id"]
            again = dashboard.post(f"/runs/{run['id']}/fork", span_id=2, edited_messages=edited[:2])
            assert "lookup_order" in again["reply"]
            assert dashboard.get(f"{home}/diff/{fork}")["assertion_result"]["verdict"] == "unknown"
            assert dashboard.post(f"{home}/step")["paused"]
            assert agent.wait(60) == 1

        assert [request.json["messages"] for request in model.requests[1:]] == [edited, edited[:2], pending]
        compared = dashboard.get(f"{home}/diff/{fork}")
        assert compared["assertion_result"]["verdict"] == "improved"
        assert compared == json.loads(project.agentlog("diff", run["id"], fork, "--json").stdout)

        saved = codecs.BOM_UTF8 + b'{"notes": "two"}\r\n'
        assert dashboard.ask("POST", f"/runs/{fork}/note", saved).json["notes"] == ["one", "two"]
        lineage = dashboard.get(f"/runs/{fork}/lineage")
        assert [(each["id"], each["notes"]) for each in lineage] == [(run["id"], []), (fork, ["one", "two"])]
        newest_first = [again["new_run_id"], fork, run["id"]]
        assert [each["id"] for each in dashboard.get("/runs")] == newest_first
        assert [each["id"] for each in dashboard.get(f"{home}/forks")] == newest_first[:2]


def test_a_killed_run_stops_being_listed_as_running_though_its_journal_is_unchanged(project, model):
    source = """
        import sys, agentlog
        agentlog.enable()
        with agentlog.session("worker", "wait"):
            agentlog.log("ready")
            print(flush=True)
            sys.stdin.readline()
    """
    with (
        serving(project, model) as dashboard,
        project.start("python", project.write("app.py", source)) as app,
    ):
        app.stdout.readline()
        assert [(run["agent"], run["status"]) for run in dashboard.get("/runs")] == [
            (None, "running"),
            ("worker", "running"),
        ]
        assert dashboard.get("/runs/latest/children")[0]["id"] == dashboard.get("/runs/worker")["id"]
        assert dashboard.post("/runs/worker/pause")["paused"]
        assert not dashboard.post("/runs/worker/resume")["paused"]
        version = dashboard.get("/runs/latest")["version"]
        assert dashboard.get("/runs/latest")["version"] == version
        app.kill()
        app.wait()
        assert [run["status"] for run in dashboard.get("/runs?roots=true")] == ["incomplete"]
        assert dashboard.get("/runs/latest")["version"] != version


def test_a_hung_fork_is_cancelled_and_does_not_keep_the_program_or_the_server(project, model):
    edit = {"span_id": 2, "edited_messages": [{"role": "user", "content": "Hi"}], "expected_output": "a"}
    with ThreadPoolExecutor() as pool, serving(project, model, OPENAI_API_KEY="k") as dashboard:
        with waiting_agent(project, model) as agent:
            home = f"/runs/{dashboard.get('/runs')[0]['id']}"
            dashboard.post(f"{home}/pause")
            go_on(agent)
            dashboard.until(home, lambda run: run["held"])
            model.script("a", "a", Say("late", delay=600))
            fork = dashboard.post(f"{home}/fork", **edit, samples=10, wait=False)["new_run_id"]
            running = dashboard.until(f"/runs/{fork}", lambda run: len(model.requests) == 4)
            assert running["status"] == "running"
            assert dashboard.post(f"{home}/resume")["waits_for"] == [fork]

            assert dashboard.post(f"/runs/{fork}/cancel")["cancelled"]
            assert agent.wait(60) == 1
        assert len(model.requests) == 5
        assert [step["status"] for step in dashboard.get(f"/runs/{fork}/spans")] == ["ok", "ok", "cancelled"]
        result = dashboard.get(f"{home}/diff/{fork}")["assertion_result"]
        assert (result["verdict"], result["samples"]["b"]["unsent"]) == ("unknown", 9)
        assert dashboard.ask("POST", f"/runs/{fork}/cancel").status == 409

        model.script(Say("late", delay=600))
        waiting = pool.submit(dashboard.post, f"{home}/fork", **edit)
        dashboard.until(home, lambda _: len(model.requests) == 6)
    assert waiting.result()["assertion_result"]["problems"]["b"][0]["kind"] == "cancelled"
