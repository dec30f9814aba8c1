"""Every span attribute name that agentlog writes or reads."""

SCOPE = "agentlog"
SCHEMA_URL = "https://opentelemetry.io/schemas/semconv-genai-dev/0.1.0-dev"

# Ours
STEP = "agentlog.step"
TAG = "agentlog.tag"
NAME = "agentlog.name"
STATUS = "agentlog.status"
JOURNAL = "agentlog.journal"
SESSION_AGENT = "agentlog.session.agent"
SESSION_KIND = "agentlog.session.kind"
SESSION_TASK = "agentlog.session.task"
PARENT_SESSION = "agentlog.session.parent"
SESSION_INFO = "agentlog.session.info"
SESSION_CLOSED = "agentlog.session.closed"
ARGS = "agentlog.args"
RESULT = "agentlog.result"
SUCCESS = "agentlog.success"
STDOUT = "agentlog.stdout"
STDERR = "agentlog.stderr"
FAILURE_ID = "agentlog.failure.id"
LOCALS = "agentlog.locals"
FRAMES = "agentlog.frames"
ATTEMPTS = "agentlog.attempts"
TOOL_FORCED = "agentlog.tool_forced"
OWN_FINISH_REASONS = "agentlog.finish_reasons"
MEDIA = "agentlog.media"
INFERRED = "agentlog.inferred"
ASKED_BY = "agentlog.asked_by"
SAME_AS = "agentlog.same_as"
SHORTENED = "agentlog.shortened"

# General conventions
SESSION_ID = "session.id"
SERVICE_NAME = "service.name"
ERROR_TYPE = "error.type"
SERVER_ADDRESS = "server.address"
SERVER_PORT = "server.port"
EXIT_CODE = "process.exit.code"
HTTP_STATUS = "http.response.status_code"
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
TOOL_DEFINITIONS = "gen_ai.tool.definitions"
PROVIDER = "gen_ai.provider.name"
REQUEST_PREFIX = "gen_ai.request."
REQUEST_MODEL = "gen_ai.request.model"
REQUEST_STREAM = "gen_ai.request.stream"
OUTPUT_TYPE = "gen_ai.output.type"
RESPONSE_ID = "gen_ai.response.id"
RESPONSE_MODEL = "gen_ai.response.model"
FINISH_REASONS = "gen_ai.response.finish_reasons"
TIME_TO_FIRST_CHUNK = "gen_ai.response.time_to_first_chunk"
INPUT_TOKENS = "gen_ai.usage.input_tokens"
OUTPUT_TOKENS = "gen_ai.usage.output_tokens"
CACHE_READ_TOKENS = "gen_ai.usage.cache_read.input_tokens"
CACHE_WRITE_TOKENS = "gen_ai.usage.cache_write.input_tokens"
REASONING_TOKENS = "gen_ai.usage.reasoning.output_tokens"
EMBEDDING_DIMENSIONS = "gen_ai.embeddings.dimension.count"
SYSTEM_INSTRUCTIONS = "gen_ai.system_instructions"
INPUT_MESSAGES = "gen_ai.input.messages"
OUTPUT_MESSAGES = "gen_ai.output.messages"
EVALUATION_EVENT = "gen_ai.evaluation.result"
EVALUATION_NAME = "gen_ai.evaluation.name"
EVALUATION_LABEL = "gen_ai.evaluation.score.label"
EVALUATION_SCORE = "gen_ai.evaluation.score.value"
SYSTEM_FINGERPRINT = "openai.response.system_fingerprint"
TOKEN_TYPE = "gen_ai.token.type"
DURATION_METRIC = "gen_ai.client.operation.duration"
TOKENS_METRIC = "gen_ai.client.token.usage"

# OpenInference, which Phoenix reads
PROJECT_NAME = "openinference.project.name"
INPUT_VALUE = "input.value"
OUTPUT_VALUE = "output.value"
SPAN_KIND = "openinference.span.kind"
PHOENIX_CACHE_WRITE_TOKENS = "llm.token_count.prompt_details.cache_write"

# What other instrumentations call each fact, the current convention first
KINDS = (OPERATION, SPAN_KIND, "traceloop.span.kind", "llm.request.type", "mcp.method.name")
TOOL_NAMES = (TOOL_NAME, "tool.name", "traceloop.entity.name", "ai.toolCall.name")
AGENT_NAMES = (AGENT_NAME, "agent.name", "traceloop.entity.name")
CALL_IDS = (TOOL_CALL_ID, "tool.id", "tool_call.id", "ai.toolCall.id")
ARGUMENTS = (TOOL_ARGUMENTS, "tool_arguments", "traceloop.entity.input", "ai.toolCall.args")
RESULTS = (TOOL_RESULT, "tool_response", "traceloop.entity.output", "ai.toolCall.result")
PROVIDERS = (PROVIDER, "gen_ai.system", "llm.provider", "llm.system")
ANSWERING_MODELS = (RESPONSE_MODEL, "llm.model_name", "embedding.model_name")
SESSION_IDS = (SESSION_ID, "gen_ai.conversation.id")
PROCESS_IDS = ("service.instance.id", "process.pid")
PARAMETERS = ("llm.invocation_parameters", "embedding.invocation_parameters")
FINISHES = (FINISH_REASONS, "llm.finish_reason")
TOKEN_COUNTS = {
    "input": (INPUT_TOKENS, "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    "output": (OUTPUT_TOKENS, "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    "cache_read": (
        CACHE_READ_TOKENS,
        "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    "cache_write": (
        CACHE_WRITE_TOKENS,
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
        PHOENIX_CACHE_WRITE_TOKENS,
    ),
    "reasoning": (
        REASONING_TOKENS,
        "gen_ai.usage.reasoning_tokens",
        "llm.token_count.completion_details.reasoning",
    ),
}
USAGE_PREFIXES = ("gen_ai.usage.", "llm.token_count.", "llm.usage.", "llm.cost.", "operation.cost")
OUTPUT_MIME_TYPE = "output.mime_type"
