"""Which names say that their value is a secret."""

import functools
import itertools
import re
from typing import Literal

from agentlog import settings

Strength = Literal["always", "text", "random", None]
"""What a name hides: any value; anything but a number; only text that is not a plain word; nothing."""

STEMS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "cookie")
"""Text is searched only for names that hold one of these."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENDINGS = (
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "secrets",
    "apikey",
    "apikeys",
    "secretkey",
    "privatekey",
    "accesskey",
    "accesstoken",
    "authtoken",
    "apitoken",
    "refreshtoken",
    "authorization",
    "credential",
    "credentials",
    "userinfo",
)
_QUALIFIERS = word_set(
    """value values val str string text bytes raw plain plaintext b64 base64 hex pem json hash header
    prod production dev test staging live old new backup confirm confirmation v"""
)
_KEY_OWNERS = word_set(
    """api secret private priv access signing encryption decryption master license ssh account subscription
    auth client app service admin shared hmac jwt aes fernet webhook functions openai anthropic azure aws
    gemini google groq mistral cohere stripe sendgrid"""
)
_TOKEN_OWNERS = word_set("api access auth refresh bearer session oauth")
_TEXT_TOKENS = word_set(
    """max min num n per eos bos pad unk sep cls mask stop start end first last next prev previous current
    page continuation cancel cancellation special input output context ctx progress top"""
)
_NOT_HOLDERS = word_set("has is use needs requires require missing invalid no num")
_JUDGING = word_set("check validate verify count test score rate audit compare describe explain estimate")
_ACTING = word_set("reset change update set save store delete remove revoke clear send accept forgot")
_MAX_COMMAND_WORDS = 64


def is_secret_name(name: str) -> bool:
    return strength(name) is not None


def strength(name: str) -> Strength:
    return _strength(name[-100:], settings.current().redact)


@functools.lru_cache(maxsize=1024)
def result_name(tool: str) -> str | None:
    """What a tool's result goes by. `get_password` returns one, and `check_password` does not."""
    verb = next(iter(_words(tool.rpartition(".")[2])), "")
    if verb in _JUDGING or not strength(tool):
        return None
    return "token" if verb in _ACTING else tool  # Which hides a new password, but not "done".


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]+", name)]


@functools.lru_cache(maxsize=4096)
def _strength(name: str, extra: tuple[str, ...]) -> Strength:
    words = _words(name)
    for given in extra:
        wanted = "".join(_words(given))
        if any("".join(words[start:]) == wanted for start in range(len(words))):
            return "always"
    # In source text such as `secrets.count` or `row["password"]`, the last part is the name.
    parts = re.findall(r"[^.\[\]()\"']*[A-Za-z][^.\[\]()\"']*", name)
    last_part = _words(parts[-1]) if parts else []
    if len(last_part) > 1 and last_part[0] in _NOT_HOLDERS:
        return None
    floor = len(words) - len(last_part) + 1
    while len(words) > floor and (words[-1] in _QUALIFIERS or words[-1].isdigit()):
        words.pop()
    if not words:
        return None
    last, owner = words[-1], words[-2] if len(words) > 1 else ""
    if last.endswith(_ENDINGS) or owner + last in _ENDINGS or words[-3:] == ["secret", "key", "base"]:
        return "always"
    if last in ("key", "keys") and owner in _KEY_OWNERS:
        return "text"
    if last == "tokens" and owner in _TOKEN_OWNERS:
        return "text"
    if last == "token" and owner not in _TEXT_TOKENS:
        return "text" if len(last_part) > 1 and owner != "reset" else "random"
    if last in ("pass", "pw", "pwd") and name not in ("PWD", "OLD_PWD"):
        owned = owner in ("db", "user", "admin", "smtp", "mysql", "redis", "mail")
        return "text" if owned or last == "pwd" else "random"
    if last in ("auth", "creds", "cookie", "cookies"):
        return "text"
    return None


def looks_random(text: str) -> bool:
    """Whether text could be a credential, as opposed to a word, a phrase or a number."""
    if text[:7].lower() == "bearer ":
        return True
    if len(text) < 6 or " " in text or not text.isascii():
        return False
    return len(text) > 14 or not (text.isalpha() or text.replace(".", "").isdigit())


def item_names(items: list[object]) -> tuple[str | None, ...]:
    """The names that items go by: in (name, value), httpx's (name, lower-case name, value), or a command."""
    if len(items) == 2:
        return None, pair_name(*items)
    if len(items) == 3 and type(items[1]) is bytes:
        return None, None, pair_name(*items[1:])
    if not items or type(items[0]) is not str:
        return ()
    words = [item if type(item) is str else "" for item in items[:_MAX_COMMAND_WORDS]]
    return None, *(
        flag if flag[:2] == "--" and "=" not in flag and word[:1] != "-" else None
        for flag, word in itertools.pairwise(words)
    )


def pair_name(first: object, second: object) -> str | None:
    """The name in a header pair such as ("Authorization", "…"); a list of two field names is no pair."""
    if type(first) is bytes:
        first = first[:100].decode("latin-1")
    if type(first) is not str or not strength(first):
        return None
    if type(second) is str:
        is_field = re.fullmatch(r"[A-Za-z_ ]{0,14}|[a-z]+(_[a-z]+)+|[A-Z]+(_[A-Z]+)+", second[:100])
        return None if is_field and first.lower() != "authorization" else first
    return first if type(second) is bytes else None
