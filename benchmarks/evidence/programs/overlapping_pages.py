"""A ticket arrives while a listing is paged by offset, so one row comes twice and breaks a unique key."""

import sqlite3

from chores import chores

from agentlog import tool

TOPICS = ["Cannot export", "Slow dashboard", "Wrong total", "Missing mail"]
TICKETS = [{"id": f"T-{5100 - number}", "subject": TOPICS[number % 4]} for number in range(55)]


@tool
def list_tickets(offset):
    if offset == 40:
        TICKETS.insert(0, {"id": "T-5101", "subject": "Printer is offline"})
    return {"total": len(TICKETS), "tickets": TICKETS[offset : offset + 20]}


def all_tickets():
    tickets = []
    while True:
        page = list_tickets(len(tickets))
        tickets += page["tickets"]
        if len(tickets) >= page["total"]:
            return tickets


def store(tickets):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE tickets (id TEXT PRIMARY KEY, subject TEXT)")
    for ticket in tickets:
        database.execute("INSERT INTO tickets VALUES (:id, :subject)", ticket)
    return database.total_changes


chores()
backlog = all_tickets()
chores()
print(store(backlog))
