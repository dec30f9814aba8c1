"""Any dict fits an image output whose fields are all optional, so a tool's record is sent as no picture."""

from dataclasses import replace

from agents import Agent, RunConfig, Runner, function_tool
from chores import amid_chores
from pydantic import BaseModel

results = {}


class Picture(BaseModel):
    type: str = "input_image"
    image_url: str | None = None
    file_id: str | None = None


@function_tool
def cellar_stock(cheese: str) -> dict:
    """Say how much of a cheese is in the cellar."""
    record = {"cheese": cheese, "wheels": 37}
    results[str(record)] = record
    return record


def as_rich_output(item):
    if item.get("type") != "function_call_output":
        return item
    return item | {"output": [Picture.model_validate(results[item["output"]]).model_dump()]}


def with_rich_outputs(call):
    return replace(call.model_data, input=list(map(as_rich_output, call.model_data.input)))


def main():
    agent = Agent(name="cellar", model="cheesemonger", tools=[cellar_stock])
    config = RunConfig(call_model_input_filter=with_rich_outputs)
    with amid_chores():
        print(Runner.run_sync(agent, "How much Tomme is left?", run_config=config).final_output)


main()
