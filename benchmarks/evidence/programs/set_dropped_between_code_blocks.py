"""A sandbox carries over only the types that it knows, so a set from one block is gone in the next."""

from chores import ask, chores

from agentlog import tool

CARRIED = (str, int, float, list, tuple, dict)
variables = {}


@tool
def run_block(code):
    printed = []
    scope = {**variables, "print": printed.append}
    exec(code, scope)
    variables.update(
        {name: value for name, value in scope.items() if isinstance(value, CARRIED) and name[0] != "_"}
    )
    return {"printed": printed, "variables": sorted(variables)}


def main():
    chores()
    first = "plays = ['Bjork', 'Nas', 'Bjork']\nartists = set(plays)\nprint(len(plays))"
    seen = run_block(ask("Collect the artists that I played.", first, "code-actor"))
    chores()
    second = ask(f"That printed {seen['printed']}. Now name them.", "print(sorted(artists))", "code-actor")
    print(run_block(second)["printed"][0])


main()
