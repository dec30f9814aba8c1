"""Drives a traced program that is to be paused."""

import contextlib
import json
import time
from pathlib import Path

from agentlog.journal import reader, store
from agentlog.supervisor import pause
from tests.programs import LAUNCHER

PROGRAM = Path(__file__).with_name("paused_program.py")


def until(condition):
    """A pause is state in files, with no event to wait on."""
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def held_in(launch, count=1):
    return until(lambda: found if len(found := pause.state(launch).held) == count else None)


class Program:
    def __init__(self, project, model):
        self.project, self.model = project, model
        # Addresses but no keys, neither for the program nor for the commands.
        self.variables = model.environment | {
            "OPENAI_API_KEY": None,
            "ANTHROPIC_API_KEY": None,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.process = project.start(LAUNCHER, "python", PROGRAM, **self.variables)
        assert self.read() == "ready"
        self.launch = store.launches(project.store)[0]
        self.id = store.root_id(self.launch)

    def tell(self, line):
        print(line, file=self.process.stdin, flush=True)

    def read(self):
        return json.loads(self.process.stdout.readline())

    def do(self, line):
        self.tell(line)
        return self.read()

    def hold(self, line, count=1):
        pause.pause(self.launch)
        self.tell(line)
        return held_in(self.launch, count)

    def finish(self):
        pause.resume(self.launch)
        return self.read()

    def agentlog(self, *arguments, exits=0):
        return self.project.agentlog(*arguments, exits=exits, **self.variables)

    @property
    def steps(self):
        return reader.read(self.launch).steps


@contextlib.contextmanager
def running(project, model):
    program = Program(project, model)
    with program.process:
        try:
            yield program
        finally:
            program.process.kill()
