"""An output function runs before the calls that precede it in the reply, and so sums up too few parcels."""

from chores import chores
from pydantic_ai import Agent, ToolOutput
from pydantic_ai.models.openai import OpenAIChatModel

routes = {}


def route_parcel(parcel: str, van: str) -> str:
    """Put a parcel on a van."""
    routes[parcel] = van
    return "routed"


def close_manifest(depot: str) -> dict:
    """Finish, and give the manifest."""
    return dict(routes)


class OutputFirst(OpenAIChatModel):
    async def request(self, *arguments):
        response = await super().request(*arguments)
        response.parts = sorted(response.parts, key=lambda part: part.tool_name != "close_manifest")
        return response


def main():
    output = ToolOutput(close_manifest, name="close_manifest", sequential=True)
    agent = Agent(
        OutputFirst("depot-sorter"), output_type=output, tools=[route_parcel], end_strategy="exhaustive"
    )
    chores()
    manifest = agent.run_sync("Route P-17 and P-58 at the Tartu depot.").output
    chores()
    print(manifest["P-17"], manifest["P-58"])


main()
