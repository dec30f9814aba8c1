import json
import stat


def rows_in(text):
    return sorted((json.loads(line) for line in text.splitlines()), key=lambda row: row["span_id"])


def test_the_copy_has_the_exports_rows_from_threads_and_forks_as_each_step_ends(project):
    project.launch(
        """
        import os, sys, threading, agentlog
        agentlog.to_file("steps.jsonl")

        @agentlog.tool
        def repeat(letter, password="hunter2"):
            return letter * 20_000

        with agentlog.llm_call("gpt-4o-mini", "Say hi.") as call:
            call.update(response="hi", tokens_in=5, tokens_out=1)
        assert len(open("steps.jsonl").readlines()) == 1
        child = os.fork()
        threads = [threading.Thread(target=lambda: [repeat("é") for _ in range(5)]) for _ in range(3)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        if not child:
            os._exit(0)
        os.wait()
        agentlog.log_error("no luck")
        agentlog.close_file()
        agentlog.close_file()
        agentlog.log("afterwards")
        assert "genai_prices" not in sys.modules
        """
    )
    copy = project.folder / "steps.jsonl"
    exported = [row for row in rows_in(project.agentlog("export").stdout) if row["name"] != "afterwards"]
    assert rows_in(copy.read_text()) == [row | {"cost_usd": None} for row in exported]
    assert len(exported) == 32
    assert "hunter2" not in copy.read_text()
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600


def test_nothing_is_written_while_off_and_a_bad_path_gets_one_line(project):
    project.write(
        "app.py",
        """
        import os, agentlog
        agentlog.to_file("steps.jsonl")
        agentlog.log("off")
        assert not os.path.exists("steps.jsonl")
        agentlog.enable()
        agentlog.log("on")
        os.mkfifo("unread")
        for path in ("missing/steps.jsonl", ".", "unread", "nul\\0", None):
            agentlog.to_file(path)
            agentlog.log("one")
            agentlog.log("two")
        """,
    )
    done = project.run("python", "app.py")
    assert (done.returncode, len(done.stderr.splitlines())) == (0, 5), done.stderr
    assert "missing/steps.jsonl: No such file or directory" in done.stderr
    assert [row["name"] for row in rows_in((project.folder / "steps.jsonl").read_text())] == ["on"]
