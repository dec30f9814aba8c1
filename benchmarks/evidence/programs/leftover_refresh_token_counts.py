"""A token's renewal fails, but its refresh token counts as a login, so the agent keeps connecting."""

from chores import amid_chores, ask

from agentlog import tool

vault = {"chat": {"access": None, "refresh": "rt-sample"}}


@tool
def renew_access(service):
    return {"ok": False, "error": "grant_withdrawn"}


@tool
def connect_service(service):
    tokens = vault[service]
    if not tokens["access"]:
        tokens["access"] = renew_access(service).get("access")
    if tokens["access"] or tokens["refresh"]:
        return "Connected. Its tools are now available."
    return "Sign in again."


def run(task):
    seen = task
    for _ in range(5):
        offered = "read_channel" if vault["chat"]["access"] else "connect_service"
        _, service = ask(f"Tools: {offered}\n{seen}", f"{offered} chat", "office-assistant").split()
        seen = connect_service(service)
        if seen.startswith("Sign in"):
            return seen
    raise RuntimeError("the channel was not read in 5 turns")


with amid_chores():
    print(run("What is new in the releases channel?"))
