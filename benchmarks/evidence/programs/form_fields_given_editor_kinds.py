"""A code generator has a model choose an editor for each field of a form, and stores the choices."""

import json
import sqlite3

from chores import ask, chores

from agentlog import tool

CHOICES = '{"banner_markup": "HTML", "report_query": "SQL", "release_notes": "Markdown"}'
database = sqlite3.connect(":memory:")
database.execute(
    "create table field (name, editor constraint known_editor check (editor in ('HTML', 'SQL', 'Other')))"
)


@tool
def form_fields(entity):
    return ["banner_markup", "report_query", "release_notes"]


@tool
def store_editors(editors):
    with database:
        return database.executemany("insert into field values (?, ?)", editors.items()).rowcount


def main():
    chores()
    prompt = f"Give each field a code editor, such as HTML, SQL or Other, as JSON: {form_fields('Product')}"
    editors = json.loads(ask(prompt, CHOICES, model="layout-designer"))
    chores()
    print(store_editors(editors))


main()
