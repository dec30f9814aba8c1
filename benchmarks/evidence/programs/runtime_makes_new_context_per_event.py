"""The runtime builds a new context for every event, so what the agent kept from the last one is gone."""

from chores import amid_chores

from agentlog import tool


@tool
def search_gauges(river):
    return [{"gauge": "Mill Weir", "metres": 1.84}, {"gauge": "Long Ford", "metres": 2.37}]


@tool
def highest_reading(readings):
    return max(readings, key=lambda reading: reading["metres"])["gauge"]


class FloodAgent:
    def on_event(self, event, context):
        if event["action"] == "search":
            context["readings"] = search_gauges(event["river"])
            return "searched"
        return highest_reading(context.get("readings"))


class Runtime:
    def __init__(self, agent):
        self.agent = agent

    def handle(self, event):
        context = {"agent": type(self.agent).__name__}
        return self.agent.on_event(event, context)


with amid_chores():
    runtime = Runtime(FloodAgent())
    runtime.handle({"action": "search", "river": "Arle"})
    print(runtime.handle({"action": "summarise"}))
