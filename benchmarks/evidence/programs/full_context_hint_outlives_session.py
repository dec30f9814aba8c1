"""Nothing raises: a warning that the context is full is kept by thread, and reaches the fresh session."""

from chores import chores
from pydantic_ai import Agent, RunContext

WINDOW = 8000
PENDING_HINTS = {}
agent = Agent("openai-chat:archive-clerk", name="clerk", deps_type=str)


@agent.instructions
def context_hint(context: RunContext[str]) -> str:
    return PENDING_HINTS.pop(context.deps, "Keep cataloguing.")


def take_turn(thread, sessions, prompt):
    result = agent.run_sync(prompt, deps=thread, message_history=sessions[-1])
    sessions[-1] = result.all_messages()
    used = result.response.usage.input_tokens / WINDOW
    if used > 0.8:
        PENDING_HINTS[thread] = f"The context is {used:.0%} full. Propose a new session."
    if result.output.startswith("NEW SESSION"):
        sessions.append([])
    return result.output


def main():
    sessions = [[]]
    chores()
    take_turn("parish-maps", sessions, "Catalogue boxes 1 to 30.")
    take_turn("parish-maps", sessions, "Go on.")
    chores()
    answer = take_turn("parish-maps", sessions, "Catalogue box 31.")
    chores()
    print(answer)


main()
