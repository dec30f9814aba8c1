"""middle_name is optional by contract and the code calls upper on it."""

from agentlog import tool


@tool
def get_user(uid):
    """middle_name is optional."""
    return {"id": uid, "first": f"Name{uid}", "middle_name": None if uid == 104 else f"Mid{uid}"}


for uid in range(100, 108):
    u = get_user(uid)
    print(u["first"], u["middle_name"].upper())
