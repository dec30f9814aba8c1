"""`agentlog.dashboard.start()`, in the traced program's own process."""

from tests.dashboard.dashboard_client import Dashboard, link_in
from tests.programs import LAUNCHER

PROGRAM = """
    import logging, socket, sys
    import agentlog

    logging.basicConfig(level=logging.INFO)
    assert "starlette" not in sys.modules
    link = agentlog.dashboard.start(0)
    assert agentlog.dashboard.start(0) == link
    port = int(link.split(":")[2].split("/")[0])
    assert agentlog.dashboard.start(port) is None
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"not HTTP\\r\\n\\r\\n")  # Uvicorn logs a warning.
        connection.recv(100)
    print(link, flush=True)

    sys.stdin.readline()
    import anthropic
    question = [{"role": "user", "content": "Hi"}]
    anthropic.Anthropic().messages.create(model="m", max_tokens=9, system="Be brief.", messages=question)
    logging.getLogger("uvicorn.error").warning("the program's own")
"""


def test_a_program_serves_its_own_dashboard_and_none_of_that_is_recorded(project, model):
    project.write("app.py", PROGRAM)
    with project.start(LAUNCHER, "python", "app.py", **model.environment) as app:
        try:
            dashboard = Dashboard(link_in(app.stdout.readline() or app.stderr.read()))
            dashboard.post("/runs/latest/pause")
            app.stdin.write("\n")
            app.stdin.flush()
            [run] = dashboard.until("/runs", lambda runs: runs[0]["held"])
            sent = dashboard.get(f"/runs/{run['id']}/spans/1/request")
            assert sent["system"] == "Be brief."
            edit = {"edited_messages": sent["messages"], "edited_system": "Be kind."}
            assert dashboard.post(f"/runs/{run['id']}/fork", span_id="1", **edit)["caveats"] == []
            project.agentlog("resume")
            said = app.communicate(timeout=60)[1].splitlines()
        finally:
            app.kill()

    assert app.returncode == 0
    assert [request.json["system"] for request in model.requests] == ["Be kind.", "Be brief."]
    assert said[:2] == [
        f"agentlog: dashboard at {dashboard.link}",
        f"agentlog: the dashboard cannot listen on port {dashboard.port}: it is in use; give another port",
    ]
    assert [line for line in said if "uvicorn" in line] == ["WARNING:uvicorn.error:the program's own"]
    steps = project.agentlog("steps", run["id"], "--json").stdout.splitlines()
    assert len(steps) == 2, steps
    assert dashboard.token.encode() not in project.stored_bytes()
