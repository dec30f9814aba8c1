"""An on-device assistant chats through one engine session, and names the chat after its first exchange."""

from chores import chores

from agentlog import llm_call, tool

REPLIES = {"Which pasta suits pesto?": "Trofie holds it best.", "How long do I boil it?": "Nine minutes."}
TITLE_PROMPT = "Name this chat. Reply in title case, three words at most."
TITLES = {TITLE_PROMPT: "Pesto Pasta Choice", "How long do I boil it?": "Trofie Boiling Time"}


class Engine:
    """Stands in for a local model that keeps all that it has read."""

    def __init__(self):
        self.context = []

    def generate(self, prompt):
        self.context.append(prompt)
        with llm_call("handset-2b", prompt) as call:
            text = TITLES[prompt] if TITLE_PROMPT in self.context else REPLIES[prompt]
            call.update(response=text, tokens_in=sum(map(len, self.context)) // 4, tokens_out=len(text) // 4)
        self.context.append(text)
        return text


@tool
def rename_chat(title):
    return {"title": title}


def main():
    engine = Engine()
    chores()
    engine.generate("Which pasta suits pesto?")
    rename_chat(engine.generate(TITLE_PROMPT))
    answer = engine.generate("How long do I boil it?")
    chores()
    print(answer)


main()
