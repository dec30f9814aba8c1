"""The failing value is from a call that no variable holds, or that a helper of another module made."""

import asyncio
import enum
import json
import sqlite3
from decimal import Decimal

from harness import Chat, reply_to, run_all

import agentlog

LABEL = "transportation"
Category = enum.Enum("Category", {"travel": "travel"})


@agentlog.tool
def load_expense():
    return {"what": "Taxi to the airport", "amount": 41.5, "days": [3.25, 4.75]}


@agentlog.tool
def price_of(name):
    return "$4.25"


@agentlog.tool
def get_rate():
    return "1.08"


@agentlog.tool
async def flights():
    return [120]


@agentlog.tool
async def hotels():
    return []


def price_of_a_models_item(_):
    item = json.loads(reply_to("What was ordered?", '{"name": "bagel"}'))
    Decimal(price_of(item["name"]))


def label_of_a_tools_row(_):
    row = load_expense()
    Category(reply_to(f"Label this: {row['what']}", LABEL).strip())


def small_score(_):
    row = load_expense()
    score = len(reply_to(f"List the faults of this: {row['what']}", "None.").split(",")) - 1
    return 10 / score


def number_times_text(_):
    invoice = json.loads(reply_to("Give the total as JSON.", '{"total": 412.5}'))
    rate = get_rate()
    return invoice["total"] * rate


def text_under_a_number(_):
    person = json.loads(reply_to("Give the years as JSON.", '{"years": "six"}'))
    row = load_expense()
    return person["years"] < row["amount"]


def second_of_those_gathered(_):
    async def cheapest():
        by_air, to_stay = await asyncio.gather(flights(), hotels())
        return by_air[0] + to_stay[0]

    asyncio.run(cheapest())


def set_of_a_tools_values(_):
    row = load_expense()
    seen = {row["what"]}
    json.dumps(seen)


def never_awaited(_):
    async def plan(city):
        return city, city

    request = json.loads(reply_to("Give the city as JSON.", '{"city": "Lisbon"}'))
    _there, _back = plan(request["city"])


def one_past_the_end(_):
    days = load_expense()["days"]
    for at in range(len(days)):
        print(days[at + 1])


def price_that_a_tool_passed_on(_):
    @agentlog.tool
    def tidy(row):
        return row | {"is_tidy": True}

    row = load_expense()
    float(tidy(row)["what"])


def row_of_a_method_with_the_helpers_name(_):
    def execute():
        Chat().send({"x-turn": '{"text": "Hello."}'}, None, [{"role": "user", "content": "Hi"}])

    execute()
    row = sqlite3.connect(":memory:").execute("select 1 where 0").fetchone()
    return row[0]


def lowers_the_names_once(_):
    who = json.loads(reply_to("Who ate, and who paid?", '{"people": ["Ann", "Bo"], "payer": "Ann"}'))
    owed = {name.lower(): 5 for name in who["people"]}
    return owed[who["payer"]]


CASES = (
    price_of_a_models_item, label_of_a_tools_row, small_score, number_times_text, text_under_a_number,
    second_of_those_gathered, set_of_a_tools_values, never_awaited, one_past_the_end,
    price_that_a_tool_passed_on, row_of_a_method_with_the_helpers_name, lowers_the_names_once,
)  # fmt: skip
run_all(CASES, [Chat])
