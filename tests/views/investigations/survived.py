"""Each case meets a failure and catches it. Most run with none, a little and much other work after it."""

import contextlib
import logging
import threading

from harness import Chat, ask, converse

import agentlog


@agentlog.tool
def chore(number):
    return number


@agentlog.tool
def tidy(number):
    return "tidied"


def other_work(times):
    for number in range(times):
        chore(number)
        tidy(number)


@agentlog.tool
def preview(width):
    raise MemoryError(f"a preview {width} pixels wide is too large")


@agentlog.tool
def screen(advert):
    raise ConnectionError("the screening service is down")


@agentlog.tool
def publish(advert):
    return "live"


@agentlog.tool
def latest_version():
    return {"error": "the update service is down"}


@agentlog.tool
def order():
    return {"id": "ORD-2291", "total": "12.50"}


@agentlog.tool
def tax(rate):
    return "VAT " + 20


@agentlog.tool
def lookup(customer):
    raise LookupError("the ledger is closed")


class Manager(Chat):
    def send(self, *request):
        return super().send(*request, tool="research")


@agentlog.tool
def research(**_):
    other_work(1)
    return converse(Chat(), ask(), {"text": "I found no ledger."}, tool=lookup, question="Look it up.")


@agentlog.tool
def alert(message):
    return "sent"


@agentlog.tool
def open_ticket(text):
    return "T-1"


def refusal():
    with contextlib.suppress(MemoryError):
        preview(3200)


def outage():
    with contextlib.suppress(ConnectionError):
        screen("Ivory chess set")


def outage_and_then_a_refusal():
    outage()
    publish("Ivory chess set")
    refusal()


def returned_error():
    latest_version()


def mistake_in_a_tool():
    with contextlib.suppress(Exception):
        tax("standard")


def missing_key():
    found = order()
    try:
        print(found["amount"])
    except KeyError:
        logging.exception("no receipt")


def outage_and_then_a_mistake():
    outage()
    mistake_in_a_tool()


with agentlog.session("outage_to_the_end"):
    for _ in range(40):
        outage()
        other_work(1)

for name, answer in (("apology", "Sorry, I could not look that up."), ("answer", "It is Vienna.")):
    with agentlog.session(name):
        converse(Chat(), ask(), {"text": answer}, tool=lookup)
        other_work(1)

with agentlog.session("outage_beside_a_heartbeat"):
    outage()
    heartbeat = threading.Thread(target=lambda: list(map(chore, range(20))))
    heartbeat.start()
    heartbeat.join()

with agentlog.session("apology_for_an_inner_agent"):
    converse(Manager(), ask(name="research"), {"text": "Sorry, I could not look that up."}, tool=research)
    other_work(1)

with agentlog.session("outage_that_is_only_reported"):
    try:
        screen("Ivory chess set")
    except ConnectionError as error:
        alert(f"Not published: {error}")
        open_ticket(f"Not published: {error}")

with agentlog.session("work_within_the_failed_tool"), contextlib.suppress(ConnectionError):

    @agentlog.tool
    def import_adverts():
        other_work(2)
        raise ConnectionError("the advert store is down")

    import_adverts()

FAILURES = (refusal, outage_and_then_a_refusal, returned_error)
for case in (*FAILURES, mistake_in_a_tool, outage_and_then_a_mistake, missing_key):
    for later in (0, 1, 20):
        with agentlog.session(f"{case.__name__} {later}"):
            case()
            other_work(later)
