"""Secrets that look much like ordinary values, each beside the near misses that must stay readable."""

import dataclasses
import json
import sqlite3
from functools import partial

import numpy as np
import pytest

from agentlog.replay.call_index import MARKER
from agentlog.values import (
    capture,
    capture_all,
    describe,
    learn_from,
    learn_from_result,
    learn_from_rows,
    redact_data,
    redact_text,
    result_name,
    step_result_name,
)
from agentlog.values.redaction import known
from tests.values.test_redaction import BODY, stored

HEX = "4f3c0a19d2e4b7785a6cc01d9e8f7a21"
UUID = "3f2b8c1e-9d4a-4e7b-a1c5-0b6d7e8f9a21"
SHORT_KEY = "Zq7xLm29Pw4"
LONG_KEY = "Hv3nTq8Rb1Xz6Kd9Wm2Jc5Fs"
DIGEST = "R9h/cIPz0gi.URNNX3kh2OPST9/PgBkqquzi.Ss7KIUgO2t0jWMUW"


def forms(name, value):
    """As a variable, a member, JSON text, a log line and a column."""
    yield value, name
    yield {"body": {name: value}}, None
    yield json.dumps({name: value}), None
    if type(value) is not list and name[0].isalpha():  # With a digit first, a header reads as data.
        yield f"got {name}={value} from ada", None
        yield f"id,{name}\n1,{value}", None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("pin", "0482"),
        ("pin", 482913),
        ("card_pin", 4829),
        ("newPin", "4829"),
        ("pin_code", "482913"),
        ("otp", 482913),
        ("email_otp", "K482QX"),
        ("mfa_code", "482 913"),
        ("2fa_code", "482913"),
        ("verificationCode", "482913"),
        ("security_code", "482"),
        ("totp_seed", "ZQ482BCDEFGH234567"),
        ("recovery_codes", ["482a-c3d4", "e5f6-482b"]),
        ("backup_code", "4829-1377"),
    ],
)
def test_a_pin_or_a_one_time_code_is_hidden(name, value):
    for held, label in forms(name, value):
        known.secrets = known.KnownSecrets()
        assert "482" not in stored(held, label)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("pin", 17),
        ("led_pin", "GPIO17"),
        ("pin", [18.52, 73.85]),
        ("pin", "2.31.0"),
        ("pin", HEX),
        ("map_pin", 10482),
        ("pin_value", 1023),
        ("pincode", "411001"),
        ("billing_pin_code", "411001"),
        ("spin", 4829),
        ("seed", 482913),
        ("otp", "sent"),
        ("otp", 0.9312),
        ("otp_length", 6),
        ("status_codes", [200, 404]),
        ("security_code", "7203"),
        ("zip_code", "48291"),
        ("base_token", "WETH"),
        ("commit_pin", "4829137"),
    ],
)
def test_other_pins_codes_and_tokens_stay(name, value):
    for held, label in forms(name, value):
        assert capture(held, label).kept == "exact"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("source_token", "kdjeufhaoqlemzna"),
        ("target_token", "correct-horse-battery"),
        ("source_token", [BODY]),
        ("source_token", {"value": BODY}),
        ("secret_pin", SHORT_KEY),
        ("HSM_TOKEN_PIN", BODY),
        ("secret_pin_value", BODY),
        ("PASSWORD_PHRASE", "tiger lamp"),
        ("SECRET_RECOVERY_PHRASE", BODY),
        ("SEED_PHRASE", "Plum tiger lamp river stone cloud fox moon reed salt wool pear"),
    ],
)
def test_a_name_that_may_mean_something_else_still_hides_a_credential(name, value):
    assert redact_data(value, name) == "<redacted:name>"


@pytest.mark.parametrize(
    ("record", "kept"),
    [
        ({"city": "Pune", "state": "MH", "pin": 411001}, True),
        ({"street": "12 MG Road", "city": "Pune", "pin_code": "411001"}, True),
        ({"city": "Pune", "state": "MH", "pin": "4829"}, False),
        ({"name": "ada", "city": "Pune", "pin": "482913"}, False),
    ],
)
def test_the_postal_code_of_an_indian_address_stays(record, kept):
    assert (capture(record).data == record) == kept


@pytest.mark.parametrize(("name", "value"), [("pin", HEX), ("tenant_key", UUID)])
def test_a_name_hides_no_more_late_in_a_long_list_than_at_its_start(name, value):
    assert capture([{name: value} for _ in range(600)]).kept == "exact"


def test_the_id_of_a_request_for_a_code_stays():
    assert capture(UUID, result_name("request_otp")).kept == "exact"


def test_a_session_cookie_is_hidden_and_a_chats_session_is_not():
    assert redact_data({"sessionid": BODY, "sessionId": HEX}) == {
        "sessionid": "<redacted:name>",
        "sessionId": HEX,
    }


def test_a_code_goes_by_its_tool_or_its_column():
    kept = {tool: capture("1023", result_name(tool)).kept for tool in ("get_otp", "read_pin", "set_pin")}
    assert kept == {"get_otp": "redacted", "read_pin": "exact", "set_pin": "exact"}
    name = step_result_name("run_sql", capture_all([("query", "SELECT id, pin FROM cards")]))
    assert capture([[1001, 4829]], name).data == [[1001, "<redacted:name>"]]


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Your verification code is {}.", "482913"),
        ("my PIN is {}", "4829"),
        ("sent OTP {} to ada", "482913"),
        ("two_factor_code={}", "482913"),
        ("seed phrase: {}", "plum tiger lamp river stone cloud fox moon reed salt wool pear"),
        ("source_token={}", UUID),
        ("https://f.azurewebsites.net/api/x?code={}&name=ada", BODY + "=="),
        ("GET /callback?state=1&code={} HTTP/1.1", "4%2F0A" + BODY),
        ("https://app.example.com/callback?code={}", HEX[:20]),
        ("https://app.example.com/callback?code={}", UUID),
        ("https://app.example.com/callback?code={}&state=Xy7kLm29Pw4Hk3vv81", HEX),
        ("$2b$12${} Xy7kLm29Pw4Hk3vv81", DIGEST),
        (f"https://eth.g.alchemy.com/v3/{{}}/owner/0x{HEX}aabbccdd", BODY),
        ("https://api.telegram.org/bot123456789:{}/sendMessage", BODY),
        ("https://mainnet.infura.io/v3/{}", HEX),
        ("https://v6.exchangerate-api.com/v6/{}/latest/USD", HEX[:24]),
        ("https://maker.ifttt.com/trigger/door/with/key/{}", BODY),
        ("https://hook.eu1.make.com/{}", BODY.lower()),
        ("https://chat.example.com/hooks/{}?wait=1", BODY.lower()),
        ("Pool(host='mainnet.infura.io', port=443): Max retries exceeded with url: /v3/{} (Caused", HEX),
        ("connecting with key={}", BODY[:20]),
        ("request failed, key='{}', retrying", BODY),
        ('conn = connect("db", "admin", "{}")["cursor"]', SHORT_KEY),
        ('smtp.login(user, "{}")', SHORT_KEY),
        ("(1, 'ada', '$2b$12${}')", DIGEST),
        ("$argon2id$v=19$m=65536,t=3,p=4${}", f"{BODY[:22]}${BODY}"),
        ("pbkdf2_sha256$600000${}", f"{BODY[:22]}${BODY}="),
        ("pbkdf2:sha256:600000${}", f"{BODY[:16]}${HEX}"),
        ("scrypt:32768:8:1${}", f"{BODY[:16]}${HEX}"),
        ("scrypt$16384${}", f"{BODY[:22]}$8$1${BODY}=="),
        ("ada:$6${}:19000:0", f"salt${DIGEST}"),
        ("docker run --rm mysql:8 mysql -h db -p{}", "1234:5678"),
        ("docker run -it --name mysql mysql -p{}", "1234:5678"),
        ("['docker', 'run', '--rm', 'mysql', '-p{}']", "1234:5678"),
    ],
)
def test_the_secret_goes_and_the_text_around_it_stays(template, secret):
    assert MARKER.sub("#", redact_text(template.format(secret))) == template.format("#")


@pytest.mark.parametrize(
    "text",
    [
        "https://shop.example.com/cart?code=US&code=SAVE10&code=BLACKFRIDAY2026X50OFF",
        "https://example.com/failed?code=invalid_request_parameters",
        f"https://docs.google.com/document/d/{BODY}/edit",
        f"https://github.com/ada/shop/commit/{HEX}",
        f"https://api.example.com/v1/webhooks/{UUID}",
        "https://example.com/hooks/use-oauth2-with-s3-v2",
        f"key={HEX} key={UUID} key=cus_{BODY[:14]} key=Q3Report2026FinalV2 key=user:42",
        f"cache miss key={BODY}",
        'connect("db", "ada", "Shop2026v2")',
        "pbkdf2:sha256:600000 costs $5$ or $2b$12$",
        "docker run -d -e 'A=b c' --name mysql -p1234:5678 mysql",
        "docker run -d mongo -p 27018:27017",
        "docker compose run login -p 8000:8000",
        "Bengaluru, PIN 560001, PIN code: 560001, on flight OTP 2045",
        "verify(otp=otp1, totp=sha256)",
        "seed phrase: Once upon a time",
        "https://example.com/run?code=print%28%22hello%20world%22%29&code=Welcome2026Spring10",
        f"https://github.com/ada/hooks/commit/{HEX}",
        f"https://shop.example.com/webhook/orders/{UUID}",
        f"https://shop.example.com/webhook/stripe/evt_{BODY}",
        "https://shop.example.com/track?code=order20260103001",
        f"found key=rec{BODY[:14]}",
        "key: Ed25519PrivateKey, key=Llama-3-70B-Q4_K_M",
    ],
)
def test_a_near_miss_stays(text):
    assert redact_text(text) == text


@pytest.mark.parametrize("name", ["key", "maps_key"])
@pytest.mark.parametrize(("text", "kept"), [(SHORT_KEY, False), ("user:42", True), ("Report2026", True)])
def test_a_short_key_that_its_class_does_not_print_is_hidden(name, text, kept):
    record = dataclasses.make_dataclass("Client", [(name, str, dataclasses.field(repr=False))])
    assert (text in stored(record(text))) == kept


def test_a_caches_key_stays_though_its_class_does_not_print_it():
    record = dataclasses.make_dataclass("Page", [("cache_key", str, dataclasses.field(repr=False))])
    assert SHORT_KEY in stored(record(SHORT_KEY))


@pytest.mark.parametrize("secret", ["Sunflowermeadow", "20481337"])
@pytest.mark.parametrize("source", ["variable", "environment", "url"])
def test_a_rare_word_or_number_is_hidden_wherever_it_stands_alone(secret, source, monkeypatch):
    if source == "variable":
        learn_from({"password": int(secret) if secret.isdigit() else secret})
    elif source == "environment":
        monkeypatch.setenv("DB_PASSWORD", secret)
    else:
        monkeypatch.setenv("DATABASE_URL", f"postgres://app:{secret}@db/shop")
    assert redact_data(("app", secret, f"app/{secret}.")) == (
        "app",
        "<redacted:known>",
        "app/<redacted:known>.",
    )
    others = f"{secret[:-1]} a{secret} 0.{secret}"
    assert redact_text(others) == others


def test_a_uuid_that_a_url_hides_stays_in_other_text():
    assert redact_text(f"/track?code={UUID} order {UUID}") == f"/track?code=<redacted:in-url> order {UUID}"


@pytest.mark.parametrize(
    "variables",
    [
        {"DATABASE_URL": "postgres://ecommerceapp:ecommerceapp@db/shop"},
        {"DATABASE_URL": "postgres://app:ecommerceapp@db:5432/ecommerceapp"},
        {"POSTGRES_USER": "ecommerceapp", "POSTGRES_PASSWORD": "ecommerceapp"},
        {"PWD": "/srv/ecommerceapp"},
    ],
)
def test_a_password_that_also_names_the_project_is_hidden_only_under_its_name(variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert redact_data("ecommerceapp", "password") == "<redacted:name>"
    assert redact_text("/srv/ecommerceapp/main.py") == "/srv/ecommerceapp/main.py"


def test_a_plain_password_does_not_uncover_the_start_of_another():
    learn_from({"old_password": "sunflower", "password": "sunflower-9Xq7z"})
    assert redact_text("got 'sunflower...'") == "got '<redacted:known>...'"


@pytest.mark.parametrize(("name", "secret"), [("password", "tiger"), ("pin", "4829"), ("pin", "560034")])
def test_a_common_word_or_number_is_hidden_only_after_talk_of_a_login(name, secret):
    describe(secret, name)
    for template in ("could not log in as app/{}", 'connect("db", "app", "{}")', "wrong password '{}'"):
        assert redact_text(template.format(secret)) == template.format("<redacted:known>")
    for text in (secret, f"the zoo has {secret}", f'password authentication failed for user "{secret}"'):
        assert redact_text(text) == text
    for text in (f"the catalog index has {secret}", f'{{"authorized": true, "amount": {secret}}}'):
        assert redact_text(text) == text
    assert not known.secrets.holds(secret)  # Or a word of the command would be overwritten.


@pytest.mark.parametrize(
    ("name", "word"),
    [("password", "password"), ("password", "test"), ("password", "postgres"), ("secret", "encyclopedia")],
)
def test_a_stock_password_or_a_word_under_another_name_hides_nothing_later(name, word):
    describe(word, name)
    assert redact_text(f"login failed with {word}") == f"login failed with {word}"


def all_users():
    return "SELECT * FROM users"


@pytest.mark.parametrize(
    ("tool", "row", "is_hidden"),
    [
        (all_users, (1, "ada", BODY), True),
        (print, (1, "ada@example.com", BODY), True),
        (print, (1, "ada", "ak_" + BODY[:20]), True),
        (print, (1, "a file", BODY), False),
        (all_users, (BODY, "ada@example.com", "admin"), False),
        (all_users, (1, "ada@example.com", "cus_" + BODY), False),
        (all_users, (1, "ada@example.com", BODY[:28]), False),
        (print, (1, "ada@example.com", f"AAMk{BODY}{BODY}="), False),
    ],
)
def test_a_key_in_the_row_of_an_account_is_hidden(tool, row, is_hidden):
    learn_from_result(tool, [row])
    assert (BODY[:20] not in stored([row])) == is_hidden


def test_a_messages_id_stays_beside_a_mail_address():
    rows = [(1, "ada@example.com", "SM" + HEX)]
    learn_from_result(print, rows)
    assert HEX in stored(rows)


def test_looking_for_rows_compares_no_class():
    class Expressive(type):
        __hash__ = type.__hash__

        def __eq__(cls, other):
            raise AssertionError

    learn_from_result(print, [Expressive("Column", (), {})()])


def test_a_key_and_a_hash_are_hidden_in_an_array_and_at_an_exception():
    rows = np.array([[1, "$2b$12$" + DIGEST, BODY]], dtype=object)
    for learn in (lambda: learn_from_result(print, rows), lambda: learn_from_rows({"rows": rows})):
        known.secrets = known.KnownSecrets()
        learn()
        assert BODY[:8] not in stored(rows)
        assert DIGEST[:8] not in stored(rows)


def test_a_port_before_a_path_with_an_at_sign_is_no_login(monkeypatch):
    monkeypatch.setenv("IMAGE", "https://registry.io:443/v2/img@tiger")
    describe("tiger", "password")
    assert redact_text("login with tiger") == "login with <redacted:known>"


def sqlite_error(literal):
    with pytest.raises(sqlite3.OperationalError, match="unrecognized token") as caught:
        sqlite3.connect(":memory:").execute(f"SELECT {literal}")
    return str(caught.value)


@pytest.mark.parametrize("token", ["12abc34", "2024_01_x", "550e8400e29b", HEX])
def test_the_token_that_a_parser_refused_stays_readable(token):
    for message in (sqlite_error(token), f"Unexpected token: {token} at 1:4", f"illegal token '{token}'"):
        for text in (message, json.dumps({"error": message}), repr(ValueError(message))):
            assert redact_text(text) == text
    assert redact_text(token) == token


def test_a_secret_that_a_parser_refused_is_hidden(setting):
    describe("12abc34x", "password")
    for literal in ("12abc34x", f"7{BODY}", f"'sk-ant-{BODY}", "'x WHERE password=Zq7xLm29Pw4"):
        for text in (sqlite_error(literal), json.dumps(sqlite_error(literal))):
            assert literal[-8:] not in redact_text(text)
    for key in (f"acme_{BODY[::-1]}", f"1234567:{BODY.swapcase()}"):
        assert key[-8:] not in redact_text(f"Unexpected token: {key}")
    assert "56def78" not in redact_text("Invalid token: 56def78")
    setting("AGENTLOG_REDACT", "token")
    assert "90fed12" not in redact_text(sqlite_error("90fed12"))


def test_the_full_stop_after_a_told_password_stays():
    assert redact_text(f"The password is {SHORT_KEY}.") == "The password is <redacted:name>."


@pytest.mark.parametrize(
    ("members", "is_secret"),
    [
        ({"type": "password", "value": SHORT_KEY, "temporary": False}, True),
        ({"name": "ada", "type": "api_key", "value": LONG_KEY}, True),
        ({"type": "api_key", "owner": "ada", "active": True, "value": LONG_KEY}, True),
        ({"type": "api_key", "key": LONG_KEY}, True),
        ({"type": "api_key", "id": LONG_KEY}, False),
        ({"name": "Stripe", "env": "STRIPE_SECRET_KEY", "value": LONG_KEY}, True),
        ({"title": "API key", "value": LONG_KEY}, True),
        ({"field": "password", "previous": SHORT_KEY, "current": None}, True),
        ({"field": "password", "before": None, "after": SHORT_KEY}, True),
        ({"step": "reset_password", "previous": "verify_email", "current": "send_link_v2"}, False),
        ({"field": "password", "rejectedValue": SHORT_KEY, "message": "too weak"}, True),
        ({"setting": "DB_PASSWORD", "value": SHORT_KEY}, True),
        ({"setting": "DB_PASSWORD", "old": SHORT_KEY, "by": "ada", "new": LONG_KEY}, True),
        ({"field": "password", "old_value": None, "new_value": SHORT_KEY}, True),
        ({"name": "STRIPE_SECRET", "previous": LONG_KEY, "value": SHORT_KEY}, True),
        ({"path": "/forgot-password", "value": 88}, False),
        ({"field": "email", "old": "ada@example.com", "new": "bob@example.com"}, False),
        ({"name": "token_limit", "old": 4000, "new": 8000}, False),
        ({"selector": "input[type=password]", "text": SHORT_KEY}, True),
        ({"selector": "form input[name='password']", "text": SHORT_KEY}, True),
        ({"selector": 'input[type="password"]', "value": SHORT_KEY}, True),
        ({"header": "Authorization", "value": LONG_KEY}, True),
        ({"path": "prod/db/password", "value": LONG_KEY}, True),
        ({"type": "authorization", "value": 1999}, False),
        ({"type": "reset_password", "value": "bob@example.com"}, False),
        ({"element": "Forgot password", "text": "Forgot it?"}, False),
        ({"element": "Login form input", "selector": "#password", "text": SHORT_KEY}, True),
        ({"field": "password", "value": SHORT_KEY}, True),
        ({"label": "Password", "value": SHORT_KEY}, True),
        ({"selector": "#password", "text": SHORT_KEY}, True),
        ({"type": "token", "value": SHORT_KEY}, False),
        ({"type": "password", "user_id": SHORT_KEY}, False),
        ({"name": "password", "text": "Enter it twice"}, False),
    ],
    ids=str,
)
@pytest.mark.parametrize("write", [dict, repr, json.dumps, partial(json.dumps, separators=(",", ":"))])
def test_a_name_beside_a_value_counts_alike_in_a_dict_and_in_its_text(members, is_secret, write):
    hidden = {
        key: "<redacted:name>" if item in (SHORT_KEY, LONG_KEY) else item for key, item in members.items()
    }
    assert redact_data(write(members)) == write(hidden if is_secret else members)


@pytest.mark.parametrize(
    "members",
    [
        *({"element": name, "text": SHORT_KEY} for name in ("passphrase", "api_key", "CVV")),
        {"value": SHORT_KEY, "msg": "Invalid value", "param": "password"},
        {"path": "/auth", "name": "password", "value": SHORT_KEY},
        {"op": "replace", "path": "/password", "value": SHORT_KEY},
    ],
    ids=str,
)
def test_a_value_is_hidden_beside_the_name_of_its_element_or_its_path(members):
    assert SHORT_KEY not in str(redact_data(members))


def test_of_a_password_field_in_a_page_only_its_value_is_hidden():
    page = '<input type="password" value="{}"> <input type="password">Remember me</label>'
    assert redact_text(page.format(SHORT_KEY)) == page.format("<redacted:name>")


@pytest.mark.parametrize(
    "source",
    [
        '<input type="password" value={password} onChange={save} />',
        'st.text_input("Key", type="password", value=default_key)',
        'raise Invalid(field="password", value=candidate)',
    ],
)
def test_a_variable_beside_a_password_field_stays_readable(source):
    assert redact_text(source) == source
