"""An agent's query tool has a model write queries that never parse, and the agent asks until turns end."""

from agents import Agent, Runner, function_tool
from chores import amid_chores, ask

from agentlog import tool


@tool
def run_cypher(query):
    if "-[:FEEDS]->" not in query:
        raise SyntaxError("Invalid input at column 21: expected a relationship pattern")
    return ["Wend"]


@function_tool
def ask_river_graph(question: str) -> str:
    """Answer a question from the graph of rivers."""
    query = ask(f"Write Cypher: {question}", "MATCH (r:River) FEEDS (:Lake) RETURN r.name", "cypher-writer")
    try:
        return ", ".join(run_cypher(query))
    except SyntaxError:
        return "The query did not succeed."


def main():
    hydrologist = Agent("hydrologist", model="river-expert", tools=[ask_river_graph])
    front = Agent("front", model="river-desk", handoffs=[hydrologist])
    with amid_chores():
        print(Runner.run_sync(front, "Which river feeds the lake?", max_turns=6).final_output)


main()
