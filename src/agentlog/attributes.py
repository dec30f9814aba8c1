"""Every span attribute name that agentlog writes or reads."""

SCOPE = "agentlog"

# Ours
STEP = "agentlog.step"
TAG = "agentlog.tag"
NAME = "agentlog.name"
STATUS = "agentlog.status"
JOURNAL = "agentlog.journal"
PARENT_SESSION = "agentlog.session.parent"
ARGS = "agentlog.args"
RESULT = "agentlog.result"
SUCCESS = "agentlog.success"
STDOUT = "agentlog.stdout"
STDERR = "agentlog.stderr"
FAILURE_ID = "agentlog.failure.id"
LOCALS = "agentlog.locals"
FRAMES = "agentlog.frames"

# General conventions
SESSION_ID = "session.id"
SERVICE_NAME = "service.name"
ERROR_TYPE = "error.type"
EXCEPTION_EVENT = "exception"
EXCEPTION_TYPE = "exception.type"
EXCEPTION_MESSAGE = "exception.message"
EXCEPTION_STACKTRACE = "exception.stacktrace"

# gen_ai conventions
OPERATION = "gen_ai.operation.name"
AGENT_NAME = "gen_ai.agent.name"
TOOL_NAME = "gen_ai.tool.name"
TOOL_CALL_ID = "gen_ai.tool.call.id"
TOOL_ARGUMENTS = "gen_ai.tool.call.arguments"
TOOL_RESULT = "gen_ai.tool.call.result"

# OpenInference, which Phoenix reads
PROJECT_NAME = "openinference.project.name"
INPUT_VALUE = "input.value"
OUTPUT_VALUE = "output.value"
