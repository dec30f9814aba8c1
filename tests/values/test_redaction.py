import base64
import dataclasses
import json
import random

import httpx
import msgspec
import pydantic
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentlog.capture.models.model_content import redactor, request_part, screen
from agentlog.replay.call_index import MARKER
from agentlog.values import (
    capture,
    capture_all,
    content,
    describe,
    is_plainly_clean,
    is_secret_name,
    learn_from,
    redact_command,
    redact_data,
    redact_text,
    step_result_name,
)
from agentlog.values.redaction import known
from agentlog.values.stream_redaction import redact_pieces
from tests.privacy.configurations import NAMES, VIEWS

BODY = "Zq7Lm2Xv9Rt4Bn6Kc8Wd1Hs3Jf5Gp0Ya" + "Ue4T"
KEYS = [
    *(start + BODY for start in ("sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "hf_")),
    *(start + BODY for start in ("AIza", "xoxb-", "sk_live_", "gsk_", "xai-", "ya29.", "Bearer ")),
    *(start + BODY for start in ("ops_eyJ", "fo1_", "bedrock-api-key-", "LTAI", "glcbt-")),
    "discord.com/api/webhooks/1234/" + BODY,
    "AKIA" + BODY[:16].upper(),
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + BODY,
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
    f"postgres://app:{BODY}@db/orders",
    f"redis://:p@{BODY}@cache",
    f"https://example.com/v1?alt=json&key={BODY}",
    f"https://example.com/login?next=%2Fv1%3Fpassword%3D{BODY}",
    f"https://example.com/v1?header=Bearer+{BODY}",
    f"Server=db;Pwd={BODY};Database=x",
    f"DB_PASSWORD={BODY}",
    f'password: str = "a b {BODY}"',
    f'os.environ["API_KEY"] = "{BODY}"',
    f"x-api-key: {BODY}",
    f"Authorization: Basic {BODY}",
    f"Cookie: theme=dark; sid={BODY}",
    f"[('Authorization', '{BODY}')]",
    f"deploy --token {BODY}",
    f"<password>{BODY}</password>",
    json.dumps({"clientSecret": 'a"' + BODY}),
    json.dumps(json.dumps({"a": {"password": 'a"' + BODY}})),
]


class Holder:
    def __init__(self, item):
        self.item = item


PLACES = [
    lambda key: key,
    lambda key: f"failed with\n{key} again",
    lambda key: key.encode(),
    lambda key: {"a": [{"b": (key,)}]},
    lambda key: {key: 1},
    lambda key: {key},
    lambda key: Holder(key),
    lambda key: ValueError(key),
    lambda key: json.dumps({"text": "line\n" + key}),
    lambda key: "x " * 88 + key,
    lambda key: [0] * 40 + [key],
]


def redact_json(raw):
    return request_part("messages", raw)


def stored(value, name=None):
    return msgspec.json.encode([describe(value, name), capture(value, name)]).decode()


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_a_secret_is_redacted_in_every_place(key):
    for place in PLACES:
        assert BODY[:6].lower() not in stored(place(key)).lower()
    assert BODY[:6].lower().encode() not in redact_json(json.dumps({"content": key}).encode()).lower()
    assert redact_text(redact_text(key)) == redact_text(key)


def test_a_secret_that_a_cap_would_cut_leaves_no_part():
    for padding in range(150, 205):
        assert BODY[:2] not in stored("x" * padding + "sk-ant-" + BODY + " " + "y" * 20_000)


@pytest.mark.parametrize(
    "name", ["X-Api-Key", "apiKey", "DB_PASSWORD", "self.api_key", 'row["password"]', "secret_2"]
)
def test_a_name_hides_its_value_at_any_depth(name):
    value = {
        "a": [{"headers": {name: "opensesame"}}],
        "b": [(name.encode(), b"opensesame")],
        "c": (name, "s3same"),
    }
    assert "same" not in stored(value)
    assert "same" not in str(redact_data(value))
    assert describe("opensesame", name) == {"t": "str", "v": "<redacted:name>"}
    assert value["a"][0]["headers"][name] == "opensesame"


def test_the_headers_of_an_http_client_are_redacted():
    assert "opensesame" not in stored(httpx.Headers({"X-Api-Key": "opensesame"}))


def test_keys_glued_together_are_all_redacted():
    assert redact_text("ghp_" + BODY + ("sk-" + BODY) * 5) == "<redacted:github-token>"


def test_a_key_whose_first_letters_end_another_key_is_redacted():
    assert redact_text("sk_live_" + BODY + "sk-ant-api03-" + BODY) == "<redacted:stripe-key>"


def test_ordinary_names_and_text_stay_readable():
    names = (
        "max_tokens author session_id key tokens cache_key password_length secrets.count eos_token first_pass"
    )
    assert [name for name in names.split() if is_secret_name(name)] == []
    assert [capture(value, "password").data for value in (None, True, "", [])] == [None, True, "", []]


def test_json_with_no_secret_is_the_same_bytes():
    image = base64.b64encode(random.Random(0).randbytes(3_750_000)).decode() + "/AKIA" + "A" * 16 + "/AA"
    for message in (
        {"image_url": {"url": "data:image/png;base64," + image}},
        {"properties": {"password": {"type": "string"}, "email": {}}, "required": ["password", "email"]},
        {"max_tokens": 5, "usage": {"input_tokens": 3}, "content": [{"token": "_x1234567", "logprob": -1}]},
    ):
        raw = json.dumps(message, indent=1).encode()
        assert redact_json(raw) is raw


def test_a_default_in_the_schema_of_a_secret_is_redacted():
    schema = {"password": {"type": "string", "default": "hunter"}}
    assert redact_data(schema) == {"password": {"type": "string", "default": "<redacted:name>"}}
    assert redact_data({"secret": {"type": "string", "data": "hunter"}}) == {"secret": "<redacted:name>"}


def test_json_that_is_broken_or_has_a_lone_surrogate_is_still_redacted():
    assert json.loads(redact_json(b'{"a":"\\ud800","password":"x"}'))["password"] == "<redacted:name>"
    assert redact_json(b'{"password":"hunter') == rb'"{\"password\":\"<redacted:name>"'


def test_a_command_line_loses_only_its_secrets():
    command = ["app", "--password", "a b", "--token=abc123", "--max-tokens", "5", "--no-auth", "go"]
    assert redact_command(command) == [
        "app",
        "--password",
        "<redacted:name>",
        "--token=<redacted:name>",
        *command[4:],
    ]


def test_a_secret_is_known_from_the_environment_or_once_named(monkeypatch):
    assert redact_text("got plum-42-tree") == "got plum-42-tree"
    monkeypatch.setenv("SHOP_TOKEN", "plum-42-tree")
    assert redact_text("got plum-42-tree") == "got <redacted:known>"
    assert "pear" not in stored({"first": "pear-42-tree", "password": "pear-42-tree"})
    describe("postgres", "password")
    assert redact_text("postgres is down") == "postgres is down"


@pytest.mark.parametrize("secret", ["Xk2(vQ9$mB4<tz7]Lw0%rNc5", "kqzjvbwxmtrdplgh", "pä55wörd-größe-9Zq"])
def test_no_long_part_of_a_known_secret_is_kept(secret):
    describe(secret, "password")
    for start in range(len(secret) - 7):
        for end in range(start + 8, len(secret) + 1):
            for padding in ("", "é", "a ", "ab "):
                assert redact_text(f"{padding}{secret[start:end]}'") == f"{padding}<redacted:known>'"


def test_words_of_a_known_secret_are_hidden_only_where_it_was_cut():
    describe("postgres-battery-staple-horse", "password")
    assert redact_text("postgres has a battery-staple") == "postgres has a battery-staple"
    assert redact_text("'postgres-b...aple-horse'") == "'<redacted:known>...<redacted:known>'"
    assert redact_text("with postgres-batt") == "with <redacted:known>"


def test_values_under_weak_names_do_not_push_out_a_password():
    describe("plum-42-tree", "password")
    for page in range(600):
        redact_data({"token": f"{page}{BODY}", "upload_token": f"{BODY}{page}"})
    assert redact_text("got plum-42-tree") == "got <redacted:known>"


KEY_LINES = [
    "-----BEGIN " + "PRIVATE KEY-----",
    BODY * 2,
    BODY * 2,
    "Zq7Lm2Xv9=",
    "-----END PRIVATE KEY-----",
]
WHOLE_VALUES = [
    ("passphrase: {}\nmode: on", "correct horse battery staple"),
    ("DB_PASSWORD={} # rotate it", "open the pod bay doors"),
    ("PGPASSWORD={} psql -h db", "s3(ret"),
    ("redis://ada@corp:{}@cache:6379", "%x$9/y#z"),
    ("UID=app;PWD={};", "a(b<c"),
    ("machine a login b password {}", "hunter2x"),
    ("API Key: {}", "0a1b2c3d"),
    ("sshpass -p {} ssh -p 22 host", "hunter"),
    ("INSERT INTO users (id, password) VALUES (1, '{}'), (2, NULL);", "it''s (1, 2)"),
    ("<property name='db.password'>{}</property>", "a b&amp;c"),
    ("api_keys:\n  - {}\nmode: on", "0a1b2c3d"),
    ("| DB_PASSWORD | {} |", "hunter2x9"),
    ("card_number: {}, paid", "4111 1111 1111 1111"),
    ("{{'cvv': {},'total': 5}}", "123"),
    ("postgres://app:{}@db/shop", "$ecretword"),
    ("app:{}@tcp(db:3306)/shop", "s3(ret"),
    ("jdbc:oracle:thin:scott/{}@db:1521:x", "t1@ger"),
    ("admin/{}@dbhost", "tiger"),
    ("ada/{}@billing", "hunter2xyz"),
    ("scott/{}@localhost:1521/shop", "tiger"),
    ("scott/{}@//shop.example.com/sales", "t1@ger"),
    ("scott/{}@(DESCRIPTION=(ADDRESS=(HOST=h)))", "tiger"),
    ("scott/{}@billing", '"a/b:c@d"'),
    ("sqlplus -s scott/{}@billing @report.sql", "tiger"),
    ("sqlplus sys/{} as sysdba", "tiger"),
    ("sqlldr userid=scott/{}@billing control=a.ctl", "tiger"),
    ('oracledb.connect("hr/{}@billing")', "welcome1"),
    ("app:{}@unix(/tmp/mysql.sock)/shop", "tiger"),
    ("app:{}@/shop", "tiger"),
    ("ada:{}@org-account/shop/public?warehouse=small", "hunter2xyz"),
    ("via ada:{}@proxy.example.com:8080, twice", "tiger"),
    ("ada:{}@proxy.example.com", "Tr0ub4dor"),
    ("db.example.com:5432:bücher:ada:{}", "Sup3rS3cret"),
    ("Login failed -password is {}", "Sup3rS3cretX9y8"),
    ("ada:{}@10.0.0.7", "s3cr3t!x"),
    ("10.0.0.7:8080:ada:{}\n10.0.0.8:8080", "tiger7"),
    ("Driver=x;Uid=ada;Pwd={};", "{Xk9dPq2mZr7w}"),
    ("mysql -h influx -p{}", "tiger"),
    ("keytool -list -storepass {} -v", "changeit"),
    ("cypher-shell -u neo4j -p {} 'RETURN 1'", "tiger"),
    ("curl -u {}: https://api.example.com", BODY),
    ("aws configure set aws_secret_access_key {}", BODY),
    ("CREATE USER app IDENTIFIED BY {};", "hunter2x"),
    ("  user password\n0  ada {}", BODY),
    ("name,url,Password (old),\nshop,a.example,{},", "hunter"),
    ("API_KEY_WEATHER_SERVICE_EU_WEST={}", "0a1b2c3d"),
    ("HASH_SALT={}", BODY),
    ("db_password\n  Extra inputs [type=extra_forbidden, input_value='{}', input_type=str]", "tiger"),
    ("card.cvv\n  Input should be a string [type=string_type, input_value={}, input_type=int]", "123"),
    ("input_value={{'db_host': 'db.example.c...ssword': '{}'}}, input_type=dict]", "Hk3vv81Rtxy7"),
    ("input_value={{'db_host': 'db.example.c...d': '{}'}}, input_type=dict]", BODY[:17]),
    ("input_value={{'db_host': 'db.example.c...{}'}}, input_type=dict]", BODY[:22]),
    ("input_value={{'database_url': 'postgre...{}@db/shop'}}, input_type=dict]", BODY[:14]),
    ("[{{'loc': ('password',), 'msg': 'Too short', 'input': '{}', 'ctx': {{}}}}]", "tiger"),
    ('{{"loc":["body","password"],"msg":"Too short","input":"{}"}}', "tiger"),
    ("[SQL: INSERT INTO u (at, password) VALUES (?, ?)]\n[parameters: (date(1, 2), '{}')]", "a, (b"),
    ("[SQL: INSERT INTO u (a, b, pwd) VALUES (now(), %s, %s)]\n[parameters: [(1, '{0}'), (2, '{0}')]]", "x"),
    ("[SQL: INSERT INTO u (a, pwd) VALUES (?, ?), (?, ?)]\n[parameters: (1, '{0}', 2, '{0}')]", "tiger"),
    ("[SQL: UPDATE u SET name=?, password=? WHERE u.id = ?]\n[parameters: ('ada', '{}', 7)]", "tiger"),
    ("Command '['docker', 'login', '-u', 'ada', '-p', '{}']' returned 1", "a tiger"),
    ("Command '['./redis-cli', '-a', '{}', 'ping']' returned 1", "tiger"),
    ("Command '('sshpass', '-p', '{}', 'ssh', '-p', '22')' returned 1", "tiger"),
    ('["mysql","-p{}","shop"]', "tiger"),
    ('["curl", "-u", "ada:{}", "example.com"]', "tiger"),
    ('password: str = Field(default="{}")', "tiger"),
    ('password: str = Field("{}", min_length=3)', "tiger"),
    ('parser.add_argument("--password", type=str, default="{}", help="Yours")', "tiger"),
    ('key = config("SECRET_KEY", default="{}")', "tiger"),
    ('auth = HTTPBasicAuth("ada", "{}")', "hunter2x"),
    ('driver(uri, auth=("neo4j", "{}"))', "hunter2x"),
    ("Incorrect API key provided: {}.", BODY),
]


@pytest.mark.parametrize(("template", "secret"), WHOLE_VALUES)
def test_the_whole_value_goes_and_nothing_else(template, secret):
    assert MARKER.sub("#", redact_text(template.format(secret))) == template.format("#")


@pytest.mark.parametrize("layout", [{"separators": (",", ":")}, {}, {"indent": 2}])
@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize(
    ("members", "hidden"),
    [
        ({"passcode": 482913}, {"passcode": "#"}),
        ({"cvv": 123, "card_number": 4111111111111111}, {"cvv": "#", "card_number": "#"}),
        ({"secret": -1.5e-07}, {"secret": "#"}),
        ({"passcode": [4829, 13]}, {"passcode": ["#", "#"]}),
        ({"name": "cvv", "value": 123}, {"value": "#"}),
        ({"ref": 5500000000000004}, {"ref": "#"}),
        ({"admin_api_key": None, "password": True, "secret": False, "cookies": [], "auth": {}}, {}),
        ({"total_token": 12, "auth": 0.123456789}, {}),
        ({"credentials": {"id": 7, "on": None}, "api_keys": [{"id": 1}, None]}, {}),
    ],
)
def test_json_text_stays_json_and_keeps_its_other_members(members, hidden, depth, layout):
    describe("5500000000000004", "card_number")
    for after in ({}, {"status": "failed", "reason": "room full"}):
        text = json.dumps({"id": 1, **members, **after}, **layout)
        for _ in range(depth):
            text = json.dumps({"arguments": text})
        found = json.loads(MARKER.sub("#", redact_text(text)))
        for _ in range(depth):
            found = json.loads(found["arguments"])
        assert found == {"id": 1, **members, **hidden, **after}


def test_a_number_in_streamed_json_is_hidden_in_its_own_piece():
    pieces = ['{"passcode":', "482", "913", ',"room":', '"a"}']
    assert redact_pieces(pieces) == [pieces[0], '"<redacted:name>"', "", *pieces[3:]]


@pytest.mark.parametrize(
    ("tool", "argument", "result", "kept"),
    [
        ("read_setting", "smtp_password", BODY, "redacted"),
        ("read_file", "/run/secrets/db_password", BODY + "\n", "redacted"),
        ("read_setting", "smtp_password", "no such setting", "exact"),
        ("read_setting", "build_id", BODY, "exact"),
        ("run_sql", "SELECT count(*), length(password) FROM users", [(1, 8)], "exact"),
        ("run_sql", "SELECT *, password FROM users", [(1, "ada", None)], "exact"),
        ("get_column_type", "password", "VARCHAR(255)", "exact"),
    ],
)
def test_a_result_goes_by_the_setting_that_was_asked_for(tool, argument, result, kept):
    assert capture(result, step_result_name(tool, capture_all([("name", argument)]))).kept == kept


@pytest.mark.parametrize("write", [list, str])
@pytest.mark.parametrize("length", [1, 600])
def test_rows_go_by_the_columns_that_their_query_selects(write, length):
    args = capture_all([("query", "SELECT coalesce(name, id), u.password AS p\nFROM users u")])
    found = capture(write([("ada", "hunter")] * length), step_result_name("run_sql", args))
    assert (found.kept, "ada" in repr(found), "hunter" in repr(found)) == ("redacted", True, False)


def test_a_loop_variable_goes_by_its_key():
    learn_from({"k": "build", "v": "pear-42-tree"})
    learn_from({"k": "smtp_password", "v": "plum-99-bush"})
    assert redact_text("pear-42-tree plum-99-bush") == "pear-42-tree <redacted:known>"


@pytest.mark.parametrize("is_printed", [True, False])
def test_a_key_that_its_class_does_not_print_is_hidden(is_printed):
    record = dataclasses.make_dataclass("Client", [("key", str, dataclasses.field(repr=is_printed))])
    model = pydantic.create_model("Client", key=(str, pydantic.Field(repr=is_printed)))
    for cls in (record, model):
        known.secrets = known.KnownSecrets()
        assert (BODY in stored([cls(key=BODY)] * 40)) == is_printed


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("shown", [slice(None), slice(3), slice(1, None)], ids=["whole", "head", "tail"])
def test_a_private_key_is_redacted_however_its_file_is_shown(view, shown):
    assert BODY[:8] not in redact_text(VIEWS[view]("\n".join(KEY_LINES[shown])))


@pytest.mark.parametrize("name", [*NAMES, "serpapi_key", "MAILGUN_KEY", "card_number", "cvv", "ssn", "iban"])
def test_a_name_means_the_same_as_a_variable_a_key_a_column_and_in_text(name):
    values = ({name: BODY}, [{"Name": name, "Value": BODY}], f"{name}={BODY}", f"id,{name}\n1,{BODY}")
    for value, label in ((BODY, name), *((each, None) for each in values)):
        known.secrets = known.KnownSecrets()
        assert BODY[:8] not in stored(value, label)


@pytest.mark.parametrize("length", [1, 300])
def test_a_column_is_hidden_in_rows_under_a_header(length):
    header, rows = ["user", "password"], [["ada", "hunter"]] * length
    for table in (
        [header, *rows],
        {"columns": header, "rows": rows},
        [{"columns": header, "data": rows[:2]}] * length,
    ):
        assert "ada" in stored(table)
        assert "hunter" not in stored(table) + str(redact_data(table))
        assert not is_plainly_clean(table)


@pytest.mark.parametrize(
    "members",
    [
        {"name": "DB_PASSWORD", "value": "hunter-4111"},
        {"selector": "#password", "text": "hunter-4111"},
        {"element": "Password input field", "ref": "e12", "text": "hunter-4111"},
        {"number": "hunter-4111", "exp_month": 4},
        {"loc": ("body", "password"), "msg": "Too short", "input": "hunter-4111"},
    ],
)
def test_a_value_goes_by_the_name_beside_it_in_a_dict_and_among_arguments(members):
    assert "hunter" not in repr(capture_all(members.items()))
    known.secrets = known.KnownSecrets()
    assert "hunter" not in stored(members)


def test_thousands_of_tokens_in_one_text_all_go_and_a_word_among_them_stays():
    tokens = [f"{BODY[:16]}{number}" for number in range(600)] + ["cat"]
    for write in (json.dumps, repr, lambda rows: "".join(f"got token={row['token']} ok\n" for row in rows)):
        known.secrets = known.KnownSecrets()
        expected = write([{"token": token if token == "cat" else "#"} for token in tokens])
        assert MARKER.sub("#", redact_text(write([{"token": token} for token in tokens]))) == expected


def test_a_short_flag_gives_a_password_only_to_the_programs_that_take_one():
    for command in (["mysql", "-phunter"], ["curl", "-u", "a:hunter", "x"], ["redis-cli", "-a", "hunter"]):
        assert "hunter" not in stored(command) + str(redact_command(command))
    for command in (["mkdir", "-p", "out"], ["docker", "run", "-u", "1:1", "-p", "80:80"]):
        assert redact_data(command) == command


def test_more_names_can_be_given(setting):
    setting("AGENTLOG_REDACT", "ssn, card_number")
    assert redact_data({"user_SSN": 1, "cardNumber": "4"}) == dict.fromkeys(
        ("user_SSN", "cardNumber"), "<redacted:name>"
    )
    assert redact_text("ssn=078-05 lessons=3") == "ssn=<redacted:name> lessons=3"


def test_shapes_mode_keeps_no_content(setting):
    setting("AGENTLOG_VALUES", "shapes")
    assert [describe(value) for value in (7, "abc", {"a": 1}, [1.5], Holder(1))] == [
        {"t": "int"},
        {"t": "str", "n": 3},
        {"t": "dict", "n": 1},
        {"t": "list", "n": 1, "it": "float"},
        {"t": "Holder"},
    ]
    assert (capture("abc").data, capture("abc").kept, content("abc")) == (None, "opaque", "<3 characters>")


@given(
    st.lists(st.sampled_from([*KEYS, "password", "=", ": ", '"', "\\", "\n", "\ud800"]) | st.text(max_size=5))
)
def test_redacted_text_is_encodable_and_stays_as_it_is(parts):
    once = redact_text("".join(parts))
    assert redact_text(once).encode() == once.encode()


WORDS = st.sampled_from(
    [*KEYS, "password", "user_info", "--token", "name", "value", "default", "token", "logprob", "hunter2!x"]
)
TEXTS = st.lists(WORDS | st.sampled_from(["=", ": ", '"', " ", "\ud800", "é", "x" * 130]), max_size=3).map(
    "".join
)
DOCUMENTS = st.recursive(
    st.none() | st.integers(0, 9) | WORDS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | TEXTS, inner, max_size=3),
    max_leaves=4,
)


@given(DOCUMENTS)
@example({"name": "password", "value": "opensesame"})
@example(["--token", "hunter2!x"])
@example({"user_info": 5})
def test_the_quick_check_passes_nothing_that_redaction_would_change(document):
    is_plainly_clean({"name": "colour", "value": "red"})  # Which must not teach it that "value" is harmless.
    assert not is_plainly_clean(document) or redact_data(document) == document


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=60)


@given(st.dictionaries(WORDS | st.sampled_from(["$", "a", "é"]) | st.integers(0, 1), SCALARS, max_size=4))
@example({"item": "kettle", "count": 3, "price": 9.5})
@example({"name": "password", "value": "opensesame"})
def test_a_small_record_is_captured_as_it_would_be_inside_a_list(record):
    capture(record)  # So that both know its secrets from the start.
    inside = capture([record, record])
    alone = capture(record)
    assert (alone.data, alone.kept) == (inside.data[0], inside.kept)


@pytest.mark.parametrize("position", [0, 63, 64, 139])
@pytest.mark.parametrize("said", [KEYS[0], "password=hunter-4111", "say 7h3-w0rd-16", {"token": BODY}])
def test_screening_many_parts_at_once_passes_none_with_a_secret(said, position):
    describe("7h3-w0rd-16", "password")
    contents = [said if number == position else f"message {number}" for number in range(140)]
    parts = [msgspec.json.encode({"content": each}) for each in contents]
    assert not screen("messages", parts)
    redact = redactor()
    assert [b"<redacted:" in redact("messages", part) for part in parts] == [
        each is said for each in contents
    ]
    assert screen("messages", parts[:position] + parts[position + 1 :])


def test_a_part_found_clean_is_searched_again_once_its_secret_is_known():
    part = b'{"content":"say 7h3-w0rd-15"}'
    assert redactor()("messages", part) is part
    describe("7h3-w0rd-15", "password")
    assert redactor()("messages", part) == b'{"content":"say <redacted:known>"}'


@pytest.mark.parametrize("form", ["password: {}\n", "password = {}\n", "db:\n  password:\n    {}\n"])
@pytest.mark.parametrize("secret", ["We(p1rztdmx=r", "lsju(uvyz((rv", "wg+h+cxpi[c+i"])
def test_a_password_with_an_open_bracket_is_not_taken_for_code(form, secret):
    assert redact_text(form.format(secret)) == form.format("<redacted:name>")


@pytest.mark.parametrize("form", ["db:\n  password:\n    {}\n", "api_keys:\n  - {}\n"])
@pytest.mark.parametrize("secret", ["KNrhtXbo", "UKCBcjFDubga", "my_secret_thing", "Bearer abcdefghij"])
def test_a_secret_of_letters_alone_is_hidden_on_the_line_below_its_name(form, secret):
    assert redact_text(form.format(secret)) == form.format("<redacted:name>")


@pytest.mark.parametrize(
    "rows",
    [
        ["user,password", "ada,Tiger99x", "bob,Lion77yy"],
        [{"user": "ada", "password": "Tiger99x"}, {"user": "bob", "password": "Lion77yy"}],
    ],
)
def test_a_querys_columns_do_not_name_lines_or_records(rows):
    args = capture_all([("query", "SELECT user, password FROM users")])
    kept = str(capture(rows, step_result_name("run_sql", args)))
    assert ("bob" in kept, "Tiger99x" in kept, "Lion77yy" in kept) == (True, False, False)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Authorization: Bearer my_super_secret_token", "super_secret"),
        ('{"vault_token": "letmein"}', "letmein"),
        ("password: 500 Miles Away", "Miles"),
        ("api_key: header invalid: Xk29fjq8Lm3pQz", "Xk29"),
    ],
)
def test_a_secret_that_reads_like_a_word_or_a_failure_is_hidden(text, secret):
    assert secret not in redact_text(text)


@pytest.mark.parametrize(
    ("column", "kept"), [("api_key", "redacted"), ("signing_key", "redacted"), ("order_key", "exact")]
)
def test_a_querys_column_that_ends_in_key_is_hidden_only_if_it_names_a_secret(column, kept):
    args = capture_all([("query", f"SELECT id, {column} FROM t")])
    assert capture([(1, BODY)], step_result_name("run_sql", args)).kept == kept


def test_the_header_row_of_a_querys_result_is_kept():
    args = capture_all([("query", "SELECT user, password FROM users")])
    found = capture([["user", "password"], ["ada", "tiger"]], step_result_name("run_sql", args))
    assert found.data == [["user", "password"], ["ada", "<redacted:name>"]]


def test_only_the_first_argument_names_the_setting_that_is_read():
    args = capture_all([("name", "build_id"), ("fallback", "smtp_password")])
    assert capture(BODY, step_result_name("read_setting", args)).kept == "exact"


@pytest.mark.parametrize(("field", "text"), [("key", "customer_id"), ("digest", BODY)])
def test_a_field_that_is_not_printed_stays_unless_it_is_a_generated_key(field, text):
    record = dataclasses.make_dataclass("Row", [(field, str, dataclasses.field(repr=False))])
    assert capture(record(text)).kept == "exact"


def test_a_column_is_hidden_as_pandas_prints_it():
    table = "  user    password age\n0  ada {}   3\n1  bob         NaN   4"
    assert redact_text(table.format("Hk3vv81Rtxy")) == table.format("<redacted:name>")


def test_the_pieces_of_a_urls_password_are_known_but_not_as_words_or_by_chance():
    redact_text("postgresql://app:Zq7x@summer#Lm29@db/shop")
    assert redact_text("host 'Lm29@db', summer, aaZq7xbb") == "host '<redacted:known>@db', summer, aaZq7xbb"
    assert redact_text("Zq7x") == "<redacted:known>"


def test_the_id_of_a_key_is_not_taken_for_the_key():
    learn_from({"api_keys": {"t7Hk3vv81Rtxy9": BODY}})
    assert redact_text(f"t7Hk3vv81Rtxy9 {BODY}") == "t7Hk3vv81Rtxy9 <redacted:known>"


def test_a_containers_ports_and_a_route_are_no_passwords():
    command = ["docker", "run", "--name", "mongo", "-p", "27017:27017", "mongo"]
    for text in (repr(command), json.dumps(command), " ".join(command), 'auth(request, "api/v2/users")'):
        assert redact_text(text) == text
    assert redact_data(command) == redact_command(command) == command
    for text in ("mongo -p 1234:5678", "docker run mongo mongosh -p 1234x", 'auth(user, "a1234/b9/x7")'):
        assert "1234" not in redact_text(text)


def test_a_passphrase_with_slashes_is_no_route():
    assert "horse" not in redact_text('HTTPBasicAuth("ada", "blue/horse/lamp/dog")')


@pytest.mark.parametrize(
    ("url", "word"),
    [
        ("postgresql://app:Zq7xLm@db-01/shop?user=a@b", "db-01"),
        ("git+https://oauth2:Zq7xLm4@gitlab.com/MyOrg/lib.git@v1.2", "MyOrg"),
        ("https://registry.io:443/v2/app1/img@sha256:abc", "app1"),
    ],
)
def test_a_host_or_a_path_is_no_piece_of_a_password(url, word):
    redact_text(url)
    assert redact_text(word) == word


@pytest.mark.parametrize(
    ("name", "item"), [("oauth_tokens", {"access_token": "x"}), ("api_keys", None), ("passwords", "tiger")]
)
def test_the_id_of_a_secrets_owner_stays(name, item):
    learn_from({name: {"U04AB12CD3EF": item}})
    assert redact_text("U04AB12CD3EF") == "U04AB12CD3EF"
