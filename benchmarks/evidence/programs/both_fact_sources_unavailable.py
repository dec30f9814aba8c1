"""A stock analyst that gathers a company's figures before it writes."""

import contextlib

from chores import chores

from agentlog import llm_call, tool

INSTALLED = {"java"}


@tool
def filed_facts(ticker):
    raise TimeoutError(f"the filings service sent nothing for {ticker} in 20 s")


@tool
def quote_helper(ticker):
    if "python3" not in INSTALLED:
        raise FileNotFoundError("cannot run program python3")
    return {"revenue": 412, "quarter": "Q2"}


@tool
def financial_facts(ticker):
    for source in (filed_facts, quote_helper):
        with contextlib.suppress(OSError):
            return source(ticker)
    return None


def analyse(ticker, facts):
    prompt = f"Assess {ticker}: revenue of {facts['revenue']} million in {facts['quarter']}."
    with llm_call("equity-writer", prompt) as call:
        call.update(response="A steady quarter.")
    return "A steady quarter."


chores()
facts = financial_facts("BRLW")
chores()
print(analyse("BRLW", facts))
