"""A test's mocks of the standard library are the test's own: we neither call them nor use up their values."""

import pytest

PATCHED = """
    time.monotonic time.monotonic_ns time.time time.time_ns time.perf_counter time.sleep builtins.open
    io.open subprocess.run subprocess.Popen subprocess.check_output os.getcwd os.getpid os.path.exists
    os.path.isfile os.path.join os.makedirs os.getenv os.urandom os.write os.stat os.listdir os.replace
    os.remove json.dumps json.loads uuid.uuid4 random.random random.getrandbits secrets.token_hex
    threading.Thread hashlib.sha256 pathlib.Path.read_text pathlib.Path.exists pathlib.Path.mkdir
    pathlib.Path.open pathlib.Path.cwd pathlib.Path.resolve socket.gethostname shutil.which
    datetime.datetime
"""


@pytest.mark.parametrize("order", [1, -1])
def test_recording_calls_no_mock_and_loses_no_step(project, order):
    done = project.launch(
        f"""
        from unittest import mock
        import agentlog

        @agentlog.tool
        def lookup(name):
            if name:
                raise KeyError(name)

        for name in {PATCHED.split()[::order]}:
            with mock.patch(name) as patched, agentlog.session("test"):
                lookup(None)
                try:
                    lookup(name)
                except KeyError:
                    pass
            if patched.called:
                print(name)
        """
    )
    assert (done.stdout, done.stderr) == ("", "")
    assert [step.status for step in project.steps] == ["ok", "error"] * len(PATCHED.split())
