"""An upload is retried from a stream that its first try has read, and the empty file fails a later job."""

import io

from chores import chores

from agentlog import tool

EXAMPLES = b'{"prompt": "Hi", "completion": "Hello"}\n' * 30
files = {}


class TuningError(Exception):
    pass


@tool
def upload_file(name, stream, attempt):
    content = stream.read()
    if attempt == 1:
        raise ConnectionResetError("connection reset by peer")
    files["file-9c4"] = content
    return {"id": "file-9c4", "bytes": len(content)}


@tool
def start_tuning(file):
    return "job-" + file.removeprefix("file-")


@tool
def tuned_model(job):
    if files["file-" + job.removeprefix("job-")].count(b"\n") < 10:
        raise RuntimeError("job failed: invalid_training_file")
    return "greeter-tuned"


def upload(name, stream):
    try:
        return upload_file(name, stream, 1)["id"]
    except ConnectionError:
        return upload_file(name, stream, 2)["id"]


def deploy(job):
    try:
        return f"serving {tuned_model(job)}"
    except RuntimeError as error:
        raise TuningError("there is no model to deploy") from error


chores()
job = start_tuning(upload("greetings.jsonl", io.BytesIO(EXAMPLES)))
chores()
print(deploy(job))
