"""Bugs from public reports, which nothing has been tuned on. One that is tuned on moves out.

Each program reproduces its report's fault with data of its own. Facts and faulty steps are model-labelled.
"""

from benchmarks.evidence.held_out import own_loops, typed_agents, with_langchain, with_retrieval

CASES = with_langchain.CASES | typed_agents.CASES | with_retrieval.CASES | own_loops.CASES
