"""Secrets that a program holds with no name, while a parser, a header or a query has one."""

import pytest

SECRET = "Zq7xLm29Pw4"
FERNET = "Zq7xLm29Pw4Hk3vv81RtAb12Yr5cNd38Tg6Ju0Fe_1Q="


def stored(project):
    return b"".join(path.read_bytes() for path in project.store.rglob("*") if path.is_file()).decode()


ARGPARSE = """
import argparse, os
parser = argparse.ArgumentParser()
parser.add_argument("-u", "--user")
parser.add_argument("-p", "--password", default="ada")
parser.parse_args()
"""
CLICK = """
import click
@click.command()
@click.option("-u", "--user")
@click.option("-p", "--password")
def main(user, password): exit(1)
main()
"""
BY_POSITION = """
import sys
password = sys.argv[-1]
raise RuntimeError("login failed")
"""


@pytest.mark.parametrize(
    ("source", "secret", "exits"),
    [
        (ARGPARSE + "exit(1)", SECRET, 1),
        (ARGPARSE + "exit(1)", "opensesame", 1),
        (ARGPARSE + "os._exit(3)", SECRET + '"é', 3),
        (CLICK, SECRET, 1),
        (BY_POSITION, SECRET, 1),
    ],
    ids=["argparse", "a word", "no clean exit", "click", "by position"],
)
def test_a_word_of_the_command_goes_once_the_program_has_named_it(project, source, secret, exits):
    project.write("app.py", source)
    project.agentlog("run", "--", "python", "app.py", "-u", "ada", "-p", secret, exits=exits)
    assert secret[:8] not in stored(project)
    assert "app.py -u ada -p '<redacted:" in (project.store / "context.md").read_text()
    assert "was redacted" in project.run("agentlog", "replay", "latest").stderr


def test_a_word_that_only_equals_a_secrets_default_stays(project):
    project.write("app.py", ARGPARSE)
    project.agentlog("run", "--", "python", "app.py", "-u", "ada")
    assert '"app.py","-u","ada"]' in stored(project)


def test_a_word_that_is_glued_to_its_flag_goes_in_a_run_that_succeeds(project):
    project.write("app.py", ARGPARSE)
    project.agentlog("run", "--", "python", "app.py", "-popensesame")
    assert "opensesame" not in stored(project)


DATABASE = """
import agentlog, csv, json, sqlite3
def connect():
    db = sqlite3.connect(":memory:")
    db.execute("create table users(name, password, ref)")
    db.executemany("insert into users values (?, ?, ?)", list(csv.reader(open("users.csv")))[1:])
    return db
"""
HOLDERS = {
    "cursor": "cursor = connect().execute('select * from users'); rows = cursor.fetchall()",
    "query": "sql = 'select name, password, ref from users'; row = connect().execute(sql).fetchone()",
    "tool": """
@agentlog.tool
def user(): return connect().execute("select name, password, ref from users").fetchone()
row = user()""",
    "header": "reader = csv.reader(open('users.csv')); header = next(reader); row = next(reader)",
    "frame": "import pandas; table = pandas.read_csv('users.csv'); cells = table.values",
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_cell_goes_by_the_column_that_something_near_it_names(project, holder):
    project.write("users.csv", f"name,password,ref\nada,{SECRET},A1b2C3d4\nbob,{SECRET[::-1]},E5f6\n")
    project.launch(f"{DATABASE}{HOLDERS[holder]}\nraise ValueError", exits=1)
    found = stored(project)
    assert (SECRET in found, SECRET[::-1] in found, "A1b2C3d4" in found) == (False, False, True)


def test_a_piece_of_a_password_that_a_urls_parser_cut_off_is_hidden(project):
    source = "import os, urllib.parse\nurllib.parse.urlparse(os.environ['DATABASE_URL']).port"
    project.launch(source, exits=1, DATABASE_URL="postgresql://app:Zq7x#Lm29/Pw4@db.example.com:5432/shop")
    context = (project.store / "context.md").read_text()
    assert "Port could not be cast to integer value as '<redacted:known>'" in context
    assert "Zq7x" not in context


@pytest.mark.parametrize(
    ("content", "source"),
    [
        (f'{{"{SECRET}k8Hs": "acme"}}', "api_keys = json.load(open('held')); k = next(iter(api_keys))"),
        (FERNET, "key = open('held', 'rb').read()"),
    ],
    ids=["a dict's key", "fernet"],
)
def test_a_key_under_a_harmless_name_is_hidden(project, content, source):
    project.write("held", content)
    project.launch(f"import json\n{source}\nraise ValueError", exits=1)
    assert SECRET not in stored(project)


OPTIONS = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("-c", "--credentials")
parser.add_argument("-s", "--secret")
parser.add_subparsers(dest="auth").add_parser("login")
parser.parse_args()
"""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (OPTIONS, ["-c", "prod", "-s", "billing-db", "login"]),
        (CLICK.replace("password", "secret").replace("exit(1)", "pass"), ["-p", "prod/billing-db"]),
        ("import agentlog\nagentlog.tool(lambda password: 1)('shop_agent')", []),
        (f"import agentlog\nagentlog.tool(lambda api_key: 1)('acme-2024-{SECRET}')", ["acme-2024"]),
    ],
    ids=["argparse", "click", "the script", "a part"],
)
def test_a_command_that_holds_no_secret_still_replays(project, source, words):
    project.write("shop_agent.py", source)
    project.agentlog("run", "--", "python", "shop_agent.py", *words)
    project.agentlog("replay", "latest")


def test_a_module_and_a_flag_stay_though_the_password_reads_alike(project):
    project.write("app.py", ARGPARSE.replace("parser.parse_args", "parser.parse_known_args"))
    project.agentlog("run", "--", "python", "-m", "app", "--app", "-p", "app")
    assert '"-m","app","--app","-p","***"]' in stored(project)


def test_a_second_secret_goes_from_a_command_that_has_lost_one(project):
    project.write("app.py", ARGPARSE.replace("parser.parse_args", "parser.parse_known_args") + BY_POSITION)
    project.agentlog("run", "--", "python", "app.py", "-p", "opensesame", SECRET, exits=1)
    assert SECRET not in stored(project)


def test_a_fork_leaves_no_stars_for_a_replay_of_its_parent_to_run_with(project):
    source = """
import agentlog, os, sys
if not os.fork():
    agentlog.tool(lambda password: 1)(sys.argv[1])
    sys.exit()
os.wait()
"""
    project.write("app.py", source)
    project.agentlog("run", "--", "python", "app.py", SECRET)
    assert "***" not in next(project.store.rglob("root.jsonl")).read_text()


@pytest.mark.parametrize(
    ("near", "cell"),
    [
        ("required = ['user', 'password']", "A1b2C3d4"),
        ("sql = 'select user, password from users'", "SKU-99X-12"),
        ("header = ['user', 'password']", "db2.internal:5432"),
    ],
)
def test_a_pair_that_is_no_row_of_the_table_near_it_stays(project, near, cell):
    project.write("held", cell)
    project.launch(f"{near}\npair = ('a', open('held').read())\nraise ValueError", exits=1)
    assert cell in stored(project)
