"""A ZIP code is read from a file as a number, which drops its first digit, and a carrier refuses it."""

import io

import pandas as pd
from chores import chores

from agentlog import tool

WINNERS = """name,street,zip
Alma Reyes,18 Pine St,94110
Ben Okoro,7 Lake Dr,60614
Cora Lind,52 Elm Ave,02139
Dev Shah,9 Oak Ct,73301
"""


@tool
def download_winners(campaign):
    return WINNERS


@tool
def buy_label(name, address):
    if len(address.split()[-1]) != 5:
        raise ValueError("422: the address could not be verified")
    return f"label for {name}"


def addresses(campaign):
    table = pd.read_csv(io.StringIO(download_winners(campaign)))
    return {row.name: f"{row.street}, {row.zip}" for row in table.itertuples()}


def main():
    chores()
    parcels = addresses("spring-draw")
    chores()
    print(len([buy_label(name, address) for name, address in parcels.items()]))


main()
