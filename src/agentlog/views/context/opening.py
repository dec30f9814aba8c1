"""The context of a run that has only begun. It needs no analysis, so start-up does not load that."""

NOT_ENDED = "the run had not ended when this was written; `agentlog context` has the rest"


def title(session_id: str) -> str:
    return f"agentlog debug context (session: {session_id})"


def opening_context(session_id: str) -> str:
    return f"# {title(session_id)}\n# notice: {NOT_ENDED}\n"
