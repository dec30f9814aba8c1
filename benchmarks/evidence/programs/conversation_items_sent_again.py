"""After a tool call the whole run is sent again to a conversation that the provider already keeps."""

from dataclasses import replace

from agents import Agent, RunConfig, RunHooks, Runner, function_tool
from chores import amid_chores

transcript = []


@function_tool
def free_courts(hour: int) -> str:
    """List the squash courts that are free."""
    return "courts 2 and 5"


class KeepReplies(RunHooks):
    async def on_llm_end(self, context, agent, response):
        transcript.extend(response.to_input_items())


def with_transcript(call):
    transcript.extend(call.model_data.input)
    return replace(call.model_data, input=list(transcript))


def main():
    agent = Agent(name="club", model="club-porter", tools=[free_courts])
    config = RunConfig(call_model_input_filter=with_transcript)
    with amid_chores():
        result = Runner.run_sync(
            agent, "Is a court free at 7?", conversation_id="conv_88", hooks=KeepReplies(), run_config=config
        )
        print(result.final_output)


main()
