"""The agent inside a guardrail answers in a sentence, where its output type asks for JSON."""

from agents import Agent, GuardrailFunctionOutput, Runner, input_guardrail
from chores import amid_chores
from pydantic import BaseModel


class Topic(BaseModel):
    is_about_bikes: bool


checker = Agent(name="checker", model="topic-checker", instructions="Is it about bikes?", output_type=Topic)


@input_guardrail(run_in_parallel=False)
async def only_bikes(context, agent, question):
    topic = (await Runner.run(checker, question)).final_output
    return GuardrailFunctionOutput(topic, tripwire_triggered=not topic.is_about_bikes)


def main():
    mechanic = Agent(name="mechanic", model="bike-mechanic", input_guardrails=[only_bikes])
    with amid_chores():
        print(Runner.run_sync(mechanic, "Why does my chain skip?").final_output)


main()
