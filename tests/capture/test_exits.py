"""With no supervisor to see it, the process records its own exit code."""

import subprocess

import pytest

ENDINGS = {
    "sys.exit(3)": (3, "exit code 3 at app.py:3 main"),
    "raise SystemExit(4)": (4, "exit code 4 at app.py:3 main"),
    "sys.exit('no input')": (1, "exit code 1 at app.py:3 main: no input"),
    "argparse.ArgumentParser().parse_args(['-x'])": (2, "exit code 2 at app.py:3 main"),
    "sys.exit(0)": (0, None),
    "with contextlib.suppress(SystemExit): sys.exit(5)": (0, None),
}


@pytest.mark.slow
@pytest.mark.parametrize("statement", ENDINGS)
def test_the_context_gives_the_code_and_the_line(project, statement):
    code, ending = ENDINGS[statement]
    project.launch(f"import argparse, contextlib, sys\ndef main():\n    {statement}\nmain()", exits=code)
    endings = [line for line in project.context.splitlines() if line.startswith("# ended:")]
    assert endings == ([f"# ended: {ending}"] if ending else [])


@pytest.mark.slow
def test_the_exception_that_led_to_the_exit_is_the_symptom_and_the_code_is_still_an_attribute(project):
    source = """
        import pickle, sys
        error = SystemExit(1)
        error.code = 2
        assert (error.code, vars(error), pickle.loads(pickle.dumps(sys.exit))) == (2, {}, sys.exit)
        text = "seven"
        try:
            int(text)
        except ValueError:
            sys.exit(3)
    """
    project.write("app.py", source)
    project.agentlog("run", "--", "python", "app.py", exits=3)
    (error,) = project.lines("error")
    assert (error["err"], error["how"]) == ("ValueError", "led to the exit")
    assert "# ended: exit code 3 at app.py:9 <module>" in project.context


GIVES_UP = """
    import sys
    def main():
        threshold, password = 80, "hunter2" + "-blue"
        sys.exit("giving up")
    main()
"""


def test_the_context_has_the_locals_of_the_exit_without_their_secrets(project):
    project.launch(GIVES_UP, exits=1)
    (line,) = (session["exit"] for session in project.lines("session"))
    assert (line["at"], line["locals"]["threshold"]) == ("app.py:4 main", {"t": "int", "v": 80})
    assert not any(
        b"hunter2-blue" in path.read_bytes() for path in project.store.rglob("*.*") if path.is_file()
    )


def test_the_object_that_a_program_exits_with_is_worded_once(project):
    source = "class Reason:\n    def __str__(self): return print('asked') or 'no'\nraise SystemExit(Reason())"
    assert project.launch(source, exits=1).stdout == "asked\n"


def test_with_shapes_only_an_exit_keeps_no_value(project):
    project.launch(GIVES_UP, exits=1, AGENTLOG_VALUES="shapes")
    assert project.lines("session")[0]["exit"]["locals"]["threshold"] == {"t": "int"}


def test_a_checkout_that_git_refuses_gets_one_line_with_the_reason(project):
    subprocess.run(["git", "init", "-q", project.folder], check=True)
    source = "import agentlog\nwith agentlog.session('a', 'b'): pass"
    refused = {
        "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1",
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    (line,) = project.launch(source, **refused).stderr.splitlines()
    assert "dubious ownership" in line
    assert "safe.directory" in line
    assert "dubious ownership" in project.context
