"""A cache gives bytes where text is wanted, and a join of them fails."""

from chores import chores

from agentlog import tool


@tool
def read_field(record, field):
    return {"street": "12 Quay Road", "town": b"Whitby", "postcode": "YO21 3PU"}[field]


def label(lines):
    return ", ".join(lines)


def main():
    lines = []
    for field in ("street", "town", "postcode"):
        lines.append(read_field("addr:4471", field))
    chores()
    print(label(lines))


chores()
main()
