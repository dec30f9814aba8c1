"""Nothing raises: one call answers with an error, which is counted as no stars."""

from chores import chores

from agentlog import tool


@tool
def repository(name):
    if name == "lib-6":
        return {"message": "API rate limit exceeded", "status": 403}
    return {"name": name, "stars": 120 + 7 * int(name[4:])}


chores()
stars = sum(repository(f"lib-{n}").get("stars", 0) for n in range(12))
chores()
print(stars)
