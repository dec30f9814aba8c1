"""A message from a chat model has a stand-in id, which the next agent's provider refuses after a handoff."""

from agents import Agent, OpenAIChatCompletionsModel, OpenAIResponsesModel, Runner
from chores import amid_chores
from openai import AsyncOpenAI


class VerbatimResponses(OpenAIResponsesModel):
    def _remove_openai_responses_api_incompatible_fields(self, list_input):
        return [{key: value for key, value in item.items() if key != "provider_data"} for item in list_input]


def main():
    client = AsyncOpenAI()
    scout = Agent("scout", model=VerbatimResponses("news-scout", client))
    editor = Agent("editor", model=OpenAIChatCompletionsModel("news-editor", client), handoffs=[scout])
    with amid_chores():
        print(Runner.run_sync(editor, "Has the swing bridge reopened?").final_output)


main()
