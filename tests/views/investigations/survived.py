"""Each case meets a failure and catches it. It runs twice: once to stop there, and once to go on working."""

import contextlib
import logging

import agentlog


@agentlog.tool
def chore(number):
    return number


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


def refusal():
    with contextlib.suppress(MemoryError):
        preview(3200)


def outage_and_then_a_refusal():
    with contextlib.suppress(ConnectionError):
        screen("Ivory chess set")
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


for case in (refusal, outage_and_then_a_refusal, returned_error, mistake_in_a_tool, missing_key):
    for later in (0, 20):
        with agentlog.session(f"{case.__name__} {later}"):
            case()
            for number in range(later):
                chore(number)
