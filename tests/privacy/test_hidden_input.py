"""What is typed unseen is a secret, under whatever name the program keeps it."""

import pytest

TYPED = "hunter2zebra"
UNLOCKS = """
import click, contextlib, getpass, io, os, sys
sys.stdin = io.StringIO(os.environ["TYPED"][::-1] + "\\n")
with contextlib.suppress(OSError):
    os.setsid()  # With no terminal, getpass reads standard input.

@click.command()
@click.option("--pin", "value", hide_input=True, default=lambda: {default})
def main(value):
    value = {value}
    try:
        int(value)
    except ValueError:
        click.get_current_context().exit(1)

main()
"""


@pytest.mark.parametrize(
    ("default", "value"),
    [("input()", "value"), ("None", "getpass.getpass()"), ("None", "click.prompt('PIN', hide_input=True)")],
)
def test_it_is_in_no_file_of_the_store(project, default, value):
    project.launch(UNLOCKS.format(default=default, value=value), exits=1, TYPED=TYPED[::-1])
    stored = b"".join(path.read_bytes() for path in project.store.rglob("*") if path.is_file())
    assert b"invalid literal for int()" in stored
    assert TYPED.encode() not in stored


def test_getpass_can_still_be_copied_and_pickled(project):
    source = """
        import copy, getpass, pickle
        print(pickle.loads(pickle.dumps(copy.deepcopy(getpass.getpass))).__module__)
    """
    assert project.launch(source).stdout == "getpass\n"
