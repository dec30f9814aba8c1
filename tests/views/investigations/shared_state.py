"""A tool fails on a variable that outlives its call. Each case has its own, since a tool is read once."""

import traceback

import agentlog

CASES = []
LIMITS, PRICES, STOCK, SEEN = {"web": 5}, {"pen": 2}, {"pen": {"left": 1}}, {}
COUNTS, CURRENCY = {}, "EUR"


@CASES.append
def module_variable():
    @agentlog.tool
    def search_news():
        return ["news"] * LIMITS.pop("web")

    @agentlog.tool
    def search_web():
        return ["page"] * LIMITS["web"]

    search_news()
    search_web()


@CASES.append
def rebound_variable():
    @agentlog.tool
    def sign_out():
        global CURRENCY
        CURRENCY = None

    @agentlog.tool
    def heading():
        return CURRENCY.lower()

    sign_out()
    heading()


@CASES.append
def part_under_another_name():
    @agentlog.tool
    def sell():
        row = STOCK["pen"]
        del row["left"]

    @agentlog.tool
    def count():
        return STOCK["pen"]["left"]

    sell()
    count()


@CASES.append
def attribute():
    class Desk:
        def __init__(self):
            self.queue = ["T-1"]

        @agentlog.tool("archive")
        def archive(self):
            self.queue.clear()

        @agentlog.tool("next_ticket")
        def next_ticket(self):
            return self.queue[0]

    desk = Desk()
    desk.archive()
    desk.next_ticket()


@CASES.append
def attribute_of_another_class():
    class Cart:
        def __init__(self):
            self.items = []

        @agentlog.tool("add")
        def add(self):
            self.items.append("pen")

    class Queue(Cart):
        @agentlog.tool("next_job")
        def next_job(self):
            return self.items[0]

    Cart().add()
    Queue().next_job()


@CASES.append
def misuse_of_its_type():
    @agentlog.tool
    def search():
        COUNTS["calls"] = 1

    @agentlog.tool
    def report():
        return "calls: " + COUNTS["calls"]

    search()
    report()


@CASES.append
def copy():
    @agentlog.tool
    def discounted():
        prices = dict(PRICES)
        return prices.pop("pen") / 2

    @agentlog.tool
    def price_of_ink():
        return PRICES["ink"]

    discounted()
    price_of_ink()


@CASES.append
def changed_only_afterwards():
    @agentlog.tool
    def remember():
        SEEN["user"] = "Ada"

    @agentlog.tool
    def greet():
        return SEEN["user"]

    try:
        greet()
    finally:
        remember()


for case in CASES:
    try:
        with agentlog.session(f"{case.__name__}.run"):
            case()
    except Exception:
        traceback.print_exc()
