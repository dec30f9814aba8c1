"""One row of many has a comma in its name, and splits into a field too many."""

from chores import chores

from agentlog import tool


@tool
def export_staff(office):
    rows = [f"{n},Employee {n},{30_000 + 150 * n}" for n in range(120)]
    rows[83] = "83,Vance, Jr.,42450"
    return "\n".join(rows)


def salaries(text):
    for line in text.splitlines():
        _number, _name, salary = line.split(",")
        yield int(salary)


chores()
staff = export_staff("leeds")
chores()
print(sum(salaries(staff)))
