"""What a dict under a secret name still shows."""

import pytest

from agentlog.values import capture, describe

H = "<redacted:name>"
KEY = "k8Zq7Hs2mPq0Lx93vB"


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ({"error": "invalid_grant"}, None),
        ({"error": "invalid_client", "error_description": "client is disabled", "status": 401}, None),
        ({"error": {"message": "Try later"}}, None),
        ({"message": "Bad credentials", "access_token": None}, None),
        ({"user": "ada", "pin": 4821, "more": {"a": "b"}}, {"user": H, "pin": H, "more": H}),
        ({"message": "you must go", "error": None}, {"message": H, "error": None}),
        ({"error": f"no such key '{KEY}'"}, {"error": f"no such key '{H}'"}),
        ({"error": "code 482913 is wrong"}, {"error": f"code {H} is wrong"}),
        ({"error": "tiger is wrong", "given": "tiger"}, {"error": f"{H} is wrong", "given": H}),
        ({KEY: "acme"}, H),
        ({"user": "ada", KEY: "acme"}, H),
        ({"letmein": "ada"}, H),
        ({"hunter2": "ada"}, H),
        ({"dev-secret-key": "ada"}, H),
        ({"open the door": "ada"}, H),
        ({4821: "ada"}, H),
    ],
)
def test_it_keeps_its_fields_and_its_error_and_nothing_else(value, shown):
    shown = value if shown is None else shown
    assert capture({"auth": value}).d["v"] == {"auth": shown}
    assert capture([{"auth": value}] * 100).data == [capture({"auth": value}).data] * 100


def test_a_variable_lists_its_keys_and_is_still_marked_as_hidden():
    found = capture({"sub": "u1", "scp": "read"}, "decoded_token")
    assert (found.d, found.data) == ({"t": "dict", "v": H, "k": ["sub", "scp"]}, H)
    found = capture({"error": "invalid_grant", "trace": KEY}, "access_token")
    assert found.d == {"t": "dict", "v": H, "k": ["error", "trace"], "preview": {"error": "invalid_grant"}}
    assert found.data == {"error": "invalid_grant", "trace": H}
    assert describe({"error": "invalid_grant"}, "access_token")["v"] == {"error": "invalid_grant"}


def test_under_a_plural_the_keys_may_be_the_secrets():
    assert capture({"letmein": "acme"}, "api_keys").data == H


@pytest.mark.parametrize(
    ("said", "is_kept"),
    [
        (["This field is required."], True),
        ("must be at least 8 characters", True),
        ("hunter2x is too short", False),
        ("'tiger' is too short", False),
        ("the cat is on the mat", False),
    ],
)
def test_a_forms_complaint_about_a_password_is_kept(said, is_kept):
    assert capture({"errors": {"password": said}}).data == {"errors": {"password": said if is_kept else H}}
    assert capture({"form": {"password": said}}).data == {"form": {"password": H}}


@pytest.mark.parametrize(
    ("value", "secret"),
    [
        ({"auth": {"error": "password sunshine rejected"}}, "sunshine"),
        ({"auth": {"error": "login failed with 'Tiger-12'"}}, "Tiger"),
        ({"auth": {"error": "wrong:sunshine", "password": "sunshine"}}, "sunshine"),
        ({"auth": {"error": "wrong pin 482"}}, "482"),
        ({"auth": {"error": "wrong pässwörter"}}, "rter"),
        ({"secret": {"message": "The deal with Acme failed"}}, "Acme"),
        ({"auth": {"mypassword": "ada", "letmein": "bob"}}, "letmein"),
        ({"errors": {"password": ["Sunshine is too common"]}}, "Sunshine"),
        ({"errors": {"card_number": "42 43 44 45 is invalid"}}, "43"),
    ],
)
def test_a_secret_of_plain_words_is_not_shown_as_an_error_or_a_field(value, secret):
    found = capture(value)
    assert secret not in str((found.d, found.data))


@pytest.mark.parametrize("error", ["401 Unauthorized", "AccessDenied", "Token has been expired or revoked."])
def test_an_error_in_stock_words_is_kept(error):
    assert capture({"error": error}, "creds").data == {"error": error}
