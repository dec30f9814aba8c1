import asyncio
import stat

import agentlog
from tests.model_server import Call, Fail, Say

KEY = "sk-proj-" + "Qz7" * 16


def files_in(folder):
    return {path.name: path.read_text() for path in sorted(folder.glob("[!.]*"))}


def test_by_hand_it_works_while_off_without_the_sdk(project):
    project.write(
        "app.py",
        f"""
        import sys, agentlog
        tracer = agentlog.FileTracer()
        assert isinstance(tracer, agentlog.Tracer) and not isinstance(object(), agentlog.Tracer)
        tracer.trace_prompt("clerk", "Be brief.", "My key is {KEY}")
        tracer.trace_response("clerk", "Looking.")
        tracer.log_tool_call("clerk", "lookup", {{"id": 7, "password": "hunter2"}})
        tracer.log_tool_result("clerk", "lookup", None, False)
        assert "opentelemetry.sdk" not in sys.modules
        """,
    )
    assert project.run("python", "app.py").stderr == ""
    (folder,) = (project.folder / "logs").iterdir()
    assert files_in(folder) == {
        "001_prompt.txt": "agent: clerk\n\n--- system ---\nBe brief.\n\n"
        "--- user ---\nMy key is <redacted:openai-key>\n",
        "001_response.txt": "agent: clerk\n\nLooking.\n",
        "001_tool_01_lookup.txt": "agent: clerk\ntool: lookup\n\n"
        '--- args ---\n{\n  "id": 7,\n  "password": "<redacted:name>"\n}\n\n--- result (failure) ---\nnull\n',
    }
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())} == {0o700, 0o600}
    assert not project.store.exists()


def test_any_tool_name_gives_one_file_inside_the_folder(tmp_path):
    names = ["../../up", "a/b", "a.b", "..", "", "長" * 5000, "nul\0\n\ud800", KEY]
    tracer = agentlog.FileTracer(tmp_path / "out")
    for number, name in enumerate(names):
        tracer.log_tool_call("a", name, {})
        tracer.log_tool_result("a", name, f"result {number}", True)
    files = files_in(tracer.output_dir)
    assert [text.splitlines()[-1] for text in files.values()] == [f"result {n}" for n in range(len(names))]
    assert list(tmp_path.iterdir()) == [tracer.output_dir]
    assert "Qz7" not in str(files)


def test_overlapping_calls_of_one_name_keep_their_own_results(tmp_path):
    tracer = agentlog.FileTracer(tmp_path)

    async def work(number):
        tracer.trace_prompt("a", "", f"question {number}")
        await asyncio.sleep(0)
        tracer.log_tool_call("a", "search", {"q": number})
        for _ in range(5 - number):
            await asyncio.sleep(0)
        tracer.log_tool_result("a", "search", f"found {number}", True)
        tracer.trace_response("a", f"answer {number}")

    async def together():
        await asyncio.gather(*map(work, (1, 2, 3)))

    asyncio.run(together())
    files = files_in(tmp_path)
    for number in (1, 2, 3):
        assert f"question {number}" in files[f"00{number}_prompt.txt"]
        assert f"answer {number}" in files[f"00{number}_response.txt"]
        assert f'"q": {number}' in files[f"00{number}_tool_01_search.txt"]
        assert f"found {number}" in files[f"00{number}_tool_01_search.txt"]


def test_two_tracers_in_one_folder_overwrite_nothing(tmp_path):
    first, second = agentlog.FileTracer(tmp_path), agentlog.FileTracer(tmp_path)
    first.trace_prompt("a", "", "one")
    second.trace_prompt("a", "", "two")
    assert [text.split()[-1] for text in files_in(tmp_path).values()] == ["one", "two"]


def test_added_tracers_are_fed_and_the_command_rebuilds_the_same_files(project, model):
    def ask_for_search(request):
        return Say(calls=[Call("web/search", {"q": request.json["messages"][-1]["content"]})])

    model.script(*[ask_for_search] * 4, Fail(400, "too long"))
    done = project.launch(
        f"""
        import json, threading, agentlog, openai
        from concurrent.futures import ThreadPoolExecutor

        class Faulty:
            def trace_prompt(self, *_):

                raise OSError("full")
            trace_response = log_tool_call = log_tool_result = lambda *_: None

        agentlog.add_tracer(Faulty())
        agentlog.add_tracer(agentlog.FileTracer("live"))
        agentlog.add_tracer(agentlog.FileTracer("app.py/impossible"))
        client, all_asked = openai.OpenAI(), threading.Barrier(4)

        @agentlog.tool("web/search")
        def search(q):
            all_asked.wait()
            return "found " + q

        def ask(question):
            system = {{"role": "system", "content": "Use {KEY}"}}
            messages = [system, {{"role": "user", "content": question}}]
            return client.chat.completions.create(model="m", messages=messages).choices[0].message

        @agentlog.trace
        def researcher(question):
            return search(**json.loads(ask(question).tool_calls[0].function.arguments))

        with ThreadPoolExecutor(4) as pool:
            print(len(list(pool.map(researcher, ["ants", "bees", "cats", "dogs"]))))
        try:
            ask("more")
        except openai.BadRequestError:
            pass
        """,
        **model.environment,
    )
    assert done.stdout == "4\n"
    assert done.stderr.splitlines() == [
        "agentlog: cannot write a transcript to app.py/impossible: Not a directory",
        "agentlog: Faulty.trace_prompt raised OSError; the program continues",
    ]
    live = files_in(project.folder / "live")
    for turn in ("001", "002", "003", "004"):
        question = live[f"{turn}_prompt.txt"].split()[-1]
        assert live[f"{turn}_prompt.txt"].startswith("agent: researcher\n\n--- system ---\nUse <redacted:")
        assert question in live[f"{turn}_response.txt"]
        assert live[f"{turn}_tool_01_web_search.txt"].endswith(f"(success) ---\nfound {question}\n")
    assert "[BadRequestError: " in live["005_response.txt"]

    assert project.agentlog("transcript", "-o", "rebuilt").stdout == "14 files in rebuilt\n"
    assert files_in(project.folder / "rebuilt") == live
    assert "already holds a transcript" in project.agentlog("transcript", "-o", "live", exits=2).stderr
