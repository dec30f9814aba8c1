"""A probe of an embedder times out, its width is saved as zero, and an index cannot be made later."""

from chores import chores

from agentlog import llm_call, tool

WAKES_IN_S = 7
models = {}


def embed(model, text, timeout):
    with llm_call(model, text) as call:
        if timeout < WAKES_IN_S:
            raise TimeoutError(f"no vector within {timeout} s")
        call.update(response="a vector of 384")
    return [0.05] * 384


@tool
def measure_width(model):
    try:
        return len(embed(model, "probe", timeout=5))
    except TimeoutError:
        return 0


@tool
def create_knowledge_base(name, dimensions):
    if not 1 <= dimensions <= 4096:
        raise ValueError("the vector field needs between 1 and 4096 dimensions")
    return f"{name} has {dimensions} dimensions"


def main():
    chores()
    models["embedding"] = {"name": "cold-embedder", "width": measure_width("cold-embedder")}
    chores()
    print(create_knowledge_base("contracts", models["embedding"]["width"]))


main()
