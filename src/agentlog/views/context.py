"""The context: the few steps that explain a failure, within a token budget."""

from agentlog.journal.recording import Recording


def render_context(recording: Recording, max_tokens: int) -> str:
    return f"# agentlog debug context (session: {recording.session.info.id})\n"
