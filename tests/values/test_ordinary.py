"""What holds no secret stays readable."""

import datetime as dt
import sysconfig
import uuid
from pathlib import Path

import pytest

from agentlog.values import capture, redact_text, result_name

VARIABLES = {
    "max_tokens": 4000, "tokens": ["The", "cat"], "token": "cat", "token_count": 12, "n_tokens": 7,
    "num_tokens": 7, "token_ids": [101, 102], "tokenizer": "cl100k_base", "eos_token": "<|endoftext|>",
    "next_page_token": "b2Zmc2V0PTIw", "token_usage": {"input_tokens": 3}, "token_type": "bearer",
    "token_budget": 900, "tokens_used": 41, "key": "customer_id", "keys": ["id", "name"],
    "cache_key": "user:42:profile", "primary_key": 17, "sort_key": "2026-03-01", "s3_key": "a/b1.csv",
    "idempotency_key": str(uuid.UUID(int=7)), "api_key_id": 3, "api_key_name": "ci-2026", "keyword": "rag",
    "author": "Ada", "auth_url": "https://example.com/login", "auth_method": "oauth2", "passed": 3,
    "passenger": "14A", "pass_rate": 0.93, "password_length": 12, "has_password": "yes",
    "password_changed_at": dt.date(2026, 3, 1), "secret_name": "prod/db-1", "secretary": "Room 12",
    "session_id": "sess_7c01e9d2", "session": {"user": 1}, "credit": 120.5, "num_secrets": 2,
    "commit": "9f31ab0c4d5e6f708192a3b4c5d6e7f801234567", "path": Path("/srv/keys/readme.txt"),
    "required": ["email", "password"], "columns": ["id", "password", "created_at"],
    "command": ["train", "--max-tokens", "512", "--no-auth", "data1.csv"],
    "credentials": "service-account.json", "first_pass": "draft.md", "PWD": "/tmp/run-1/a_9Zx",
    "entity": {"token": "COVID-19"}, "parsed": {"token": "LEFT_PAREN"}, "issue_key": "PROJ-1042",
    "creds": Path("/etc/app/login.json"), "PASSWORD_RESET_URL": "https://example.com/r3s3t",
    "headers": {"Content-Type": "application/json", "X-Request-Id": "req_8f2c1"},
    "base_token": "WETH", "to_token": "USDC", "bad_token": "</s>", "api_key": "${WEATHER_API_KEY}",
    "sent": {"Authorization": "Bearer None"}, "Authorization": "Bearer ", "secret": "your-api-key-here",
    "error": {"type": "missing", "loc": ("password",), "input": {"user": "ada"}},
}  # fmt: skip
RESULTS = {
    "get_token_count": 12, "count_tokens": 12, "tokenize": ["a", "b"], "estimate_tokens": {"n": 4},
    "check_password": "too_short", "validate_api_key": {"valid": False, "reason": "expired"},
    "Users.verify_credentials": "user-1042", "reset_password": "A link was sent to Ada.",
    "revoke_access_token": {"revoked": 1}, "count_secrets": 3, "check_auth": "ok", "list_keys": ["a1"],
    "next_token": "cat", "update_password": "done",
}  # fmt: skip


def test_ordinary_variables_and_results_are_kept_exactly_and_hide_nothing_later():
    assert [name for name, value in VARIABLES.items() if capture(value, name).kept != "exact"] == []
    assert [
        tool for tool, value in RESULTS.items() if capture(value, result_name(tool)).kept != "exact"
    ] == []
    lines = Path(__file__).with_name("ordinary.txt").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if redact_text(line) != line] == []


def test_source_code_that_handles_passwords_is_unchanged():
    library = Path(sysconfig.get_path("stdlib"))
    for module in ("ftplib", "getpass", "netrc", "poplib", "secrets", "smtplib", "shlex", "tokenize"):
        source = (library / f"{module}.py").read_text(encoding="utf-8")
        assert redact_text(source) == source


@pytest.mark.parametrize("tool", ["get_password", "Vault.read_secret", "reset_password", "create_api_key"])
def test_a_tool_that_returns_a_secret_is_known_by_its_name(tool):
    assert capture("plum-" + "42-tree", result_name(tool)).data == "<redacted:name>"
