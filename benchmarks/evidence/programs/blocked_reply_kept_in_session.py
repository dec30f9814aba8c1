"""A car dealer's assistant, whose replies are screened for discounts."""

import asyncio

from agents import Agent, GuardrailFunctionOutput, Runner, SQLiteSession, output_guardrail
from agents.exceptions import OutputGuardrailTripwireTriggered
from chores import amid_chores, chores

session = SQLiteSession("showroom")


@output_guardrail
def no_discounts(context, agent, reply):
    return GuardrailFunctionOutput(None, tripwire_triggered="% off" in reply)


async def answer(agent, question):
    history = [*await session.get_items(), {"role": "user", "content": question}]
    try:
        result = await Runner.run(agent, history)
    except OutputGuardrailTripwireTriggered as blocked:
        said = blocked.guardrail_result.agent_output
        await session.add_items([history[-1], {"role": "assistant", "content": said}])
        return "Our prices are fixed."
    await session.add_items(result.to_input_list()[len(history) - 1 :])
    return result.final_output


async def main():
    seller = Agent(name="seller", model="car-seller", output_guardrails=[no_discounts])
    clerk = Agent(name="clerk", model="invoice-clerk", instructions="Give the agreed price in digits.")
    chores()
    print(await answer(seller, "The estate is listed at 24000. Can you do better?"))
    with amid_chores():
        price = int(await answer(clerk, "I will take it. What do I pay?"))
        if price != 24000:
            raise ValueError(f"an invoice for {price} does not match the price list")
        print(price)


asyncio.run(main())
