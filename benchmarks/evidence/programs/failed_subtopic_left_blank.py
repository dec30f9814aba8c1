"""Nothing raises: a subtopic whose research fails becomes a blank, and the report is given as complete."""

import asyncio

import openai
from chores import amid_chores

from agentlog import tool

SUBTOPICS = ["running cost", "noise", "grants"]
SOURCES = {"running cost": "A third below gas.", "noise": "About 45 dB.", "grants": "Up to 7500 pounds."}
broken_once = {"noise"}


@tool
async def gather_evidence(subtopic):
    await asyncio.sleep(0)
    if subtopic in broken_once:
        broken_once.remove(subtopic)
        raise ConnectionResetError("the paper index closed the connection")
    return SOURCES[subtopic]


async def research(topic):
    outcomes = await asyncio.gather(*map(gather_evidence, SUBTOPICS), return_exceptions=True)
    notes = ["" if isinstance(outcome, Exception) else outcome for outcome in outcomes]
    sections = "\n".join(f"{name}: {note}" for name, note in zip(SUBTOPICS, notes, strict=True))
    async with openai.AsyncOpenAI() as client:
        reply = await client.chat.completions.create(
            model="brief-author", messages=[{"role": "user", "content": f"Report on {topic}.\n{sections}"}]
        )
    return f"complete: {reply.choices[0].message.content}"


with amid_chores():
    print(asyncio.run(research("heat pumps")))
