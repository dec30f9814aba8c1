"""`validate` accepts an edit that only ends a crash, and objects to what else it changed."""

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import agentlog, datetime, decimal, pathlib, uuid
@agentlog.tool
def {name}(number, unit="kg"):
    return {result}
{use}
"""
DUE = 'datetime.date.fromisoformat(get_order(7)["due"])'
ADDS = 'order = get_order(7)\nprint(order["qty"] + 1)'
# How the result is used, the result before and after, and whether the edit is safe.
FIXES = {
    "a date": (DUE, {"due": "03/04/2027", "net": 120}, {"due": "2027-04-03", "net": 120}, True),
    "two dates": (
        DUE, {"due": "03/04/2027", "sent": "01/04/2027"}, {"due": "2027-04-03", "sent": "2027-04-01"}, True
    ),
    "a date and an amount": (DUE, {"due": "03/04/2027", "net": 120}, {"due": "2027-04-03", "net": 12}, False),
    "a missing answer": (ADDS, {"qty": None, "found": False}, {"qty": 3, "found": True}, True),
    "a type, and a field is lost": (ADDS, {"qty": "3", "discount": 5}, {"qty": 3}, False),
    "a type, and a zip code's zero": (ADDS, {"qty": "3", "zip": "02134"}, {"qty": 3, "zip": 2134}, False),
    "a padded count": (ADDS, {"qty": "0042"}, {"qty": 42}, True),
    "a header": (
        "sum(int(row[1]) for row in get_order(7))",
        [["sku", "qty"], ["A", "1"], ["B", "2"]], [["A", "1"], ["B", "2"]], True,
    ),
}  # fmt: skip


def validated(project, *runs):
    for name, result, use, exits in runs:
        project.launch(PROGRAM.format(name=name, result=result, use=use), exits=exits)
    return project.run("agentlog", "validate", "latest~1", "latest").stdout


@pytest.mark.parametrize(("use", "before", "after", "is_safe"), FIXES.values(), ids=FIXES)
def test_a_result_may_change_only_as_the_failure_needs(project, use, before, after, is_safe):
    said = validated(project, ("get_order", before, use, 1), ("get_order", after, use, 0))
    assert (said.startswith("SAFE"), "more than the failure needed" in said) == (is_safe, not is_safe), said


SUMS = "sum([get_order(number) for number in range(3)])"
AMOUNTS = '["1,200.50", "80.00", "19.99"][number]'


@pytest.mark.parametrize(("dropped", "is_safe"), [(",", True), ("1,", False)])
def test_a_text_may_become_the_decimal_that_it_spelt(project, dropped, is_safe):
    after = f'decimal.Decimal({AMOUNTS}.replace("{dropped}", ""))'
    said = validated(project, ("get_order", AMOUNTS, SUMS, 1), ("get_order", after, SUMS, 0))
    assert said.startswith("SAFE") == is_safe, said


@pytest.mark.parametrize(("text", "decision"), [("false", "CAUTION"), ("true", "UNSAFE"), ("NO", "UNSAFE")])
def test_a_flag_that_was_text_is_told_from_its_opposite(project, text, decision):
    said = validated(project, *(("get_order", {"sale": one}, "get_order(7)", 0) for one in (text, False)))
    assert said.startswith(decision), said


@pytest.mark.parametrize(("arguments", "is_safe"), [("3, 'g'", True), ("5, 'kg'", False)])
def test_arguments_that_were_swapped_are_the_same_input(project, arguments, is_safe):
    runs = (
        ("weigh", "number + 1", f"weigh({given})", exits) for given, exits in (("'g', 3", 1), (arguments, 0))
    )
    assert validated(project, *runs).startswith("SAFE") == is_safe


@pytest.mark.parametrize(
    ("name", "edit", "is_safe"),
    [("create_order", "", True), ("create_order", " or 1", False), ("find", "", False)],
)
def test_only_an_unchanged_tool_that_makes_a_record_may_give_it_a_new_id(project, name, edit, is_safe):
    runs = ((name, '{"id": str(uuid.uuid4())}' + more, f"{name}(7)", 0) for more in ("", edit))
    assert validated(project, *runs).startswith("SAFE") == is_safe


@pytest.mark.parametrize(("name", "is_safe"), [("make_report", False), ("report_path", True)])
def test_a_path_does_not_show_what_was_written_there(project, name, is_safe):
    runs = ((name, f'pathlib.Path("may.csv") or {edit}', f"{name}(7)", 0) for edit in (1, 2))
    assert validated(project, *runs).startswith("SAFE") == is_safe


def test_another_id_in_a_new_record_is_a_change(project):
    run = ("send_payment", '{"to_account": str(uuid.uuid4())}', "send_payment(7)", 0)
    assert "result.to_account" in validated(project, run, run)
