"""Redaction of structured data: named values, JSON and command lines."""

import contextlib
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from typing import Any

from agentlog.values.kinds import fields, kind_of, members, pairs, slot
from agentlog.values.redaction import known, sieve
from agentlog.values.redaction.appearance import compiled, looks_generated, looks_like_key, word_set
from agentlog.values.redaction.names import (
    CHANGED_VALUES,
    HIDING_NUMBERS,
    hides,
    is_chosen_by_people,
    is_secret_name,
    is_setting_name,
    strength,
)
from agentlog.values.redaction.sequences import Columns, SecretLine, item_names
from agentlog.values.redaction.text import marker, need_no_redaction, redact_text

BY_NAME = marker("name")
_IF_GENERATED = "own_key"
"""A name that hides only text which looks generated."""
_COMPLAINT = (
    r"(?i)\b(?:required|must|should|cannot|invalid|incorrect|missing|expired"
    r"|too (?:short|long|weak|common)|not (?:be|match|valid))\b"
)
_LENGTH = r"\b\d{1,3}(?:(?: and | to |-)\d{1,3})? (?=(?:char|digit|letter|upper|lower|special|number))"
_STOCK_WORDS = word_set(
    """a access account again allowed already an and api application are at attempts auth authenticate
    authenticated authentication authorization authorized bad be bearer been between blank blocked can cannot
    character characters check client code common confirmation connect connection contain could credential
    credentials denied description did digit digits disabled do does down email empty ensure entirely error
    exceeded exception exist expired failed failure field for forbidden format found from gateway given grant
    has have header id in inactive incorrect insufficient internal invalid is it key later least length letter
    letters limit limited locked login long longer lowercase malformed many match mismatch missing more most
    must name needed network no not number numeric of on one or out parameter password passwords pending
    permission permissions please provided rate redirect refresh refused rejected request requests required
    resource response retry revoked scope secret server service session short should signature similar slow
    special such suspended temporarily than the this timed timeout to token too try type unable
    unauthenticated unauthorized unavailable unexpected unknown unsupported uppercase uri used user username
    valid value verification was weak with wrong you your"""
)
_FERNET_KEY = r"[\w-]{43}=\n?"
_MAX_DEPTH = 100
_LEARNED_MEMBERS = 32
_LEARNED_DEPTH = 1
_LEARNED_VARIABLES = 1000
_LEARNED_SETTINGS = 100
_SCHEMA_VALUES = word_set("default const examples example enum")
_PAIRED_NAMES = word_set("name key variable field setting label selector Name Key ParameterKey")
_PLACES = word_set("param path property")
_PAIRED_VALUES = word_set("value Value ParameterValue") | CHANGED_VALUES
_FIELDS = word_set("selector field")
_ELEMENTS = word_set("element")
_ELEMENT = r"(?i)(\S+|.+?(?= (?:input|field|text ?box)))(?: (?:input|field|text ?box|box))*"
_LONGEST_LABEL = 60
_LOCATIONS = word_set("loc")
_LOOP_NAMES = ("k", "key", "name", "field", "option", "setting", "var", "header")
_LOOP_VALUES = ("v", "val", "value")
_CARD_FIELDS = word_set("cvv cvc exp_month expiry expiration")
_POSTAL_CODES = word_set("pin pin_code pinCode PIN")
_ADDRESS_FIELDS = word_set("address line1 street locality landmark city district state country")
_ROWS = word_set("rows data values")
_HEADERS = word_set("columns header headers fields")
_NAMING_OTHERS = _PAIRED_VALUES | _FIELDS | _ELEMENTS | _CARD_FIELDS | _HEADERS | _LOCATIONS | {"key"}
"""A dict with one of these keys must be read whole to know what its members go by."""
NAMED_BY_CONTEXT = _SCHEMA_VALUES | _PAIRED_VALUES | _ROWS | {"key", "number", "text", "input", "errors"}
"""Keys whose members may go by a name that stands beside or above them."""
_SCHEMA_WORDS = _SCHEMA_VALUES | word_set(
    """type title description format pattern minLength maxLength minimum maximum exclusiveMinimum
    exclusiveMaximum items minItems maxItems uniqueItems properties required additionalProperties
    $ref $comment anyOf oneOf allOf nullable readOnly writeOnly deprecated contentEncoding"""
)


def hidden_by_name(value: Any, name: str) -> bool:
    """Whether the name hides the value. Text that it hides is then known wherever it turns up."""
    level = strength(name)
    if level is None:
        return False
    family = kind_of(value).family
    if family in ("none", "bool", "named"):
        return False
    if family in ("str", "bytes"):
        text = text_of(value, 5000)
        if not text or (text.startswith("<redacted:") and text.find(">") == len(text) - 1):
            return False
        if not hides(name, level, text):
            return False
        decoded = text if family == "str" else text.encode("latin-1").decode(errors="replace")
        if type(name) is not SecretLine:
            known.secrets.learn(decoded, level)
            if is_chosen_by_people(name, level):
                known.secrets.learn_plain(decoded, level)
        return True
    if family == "int" and is_chosen_by_people(name, level) and int.bit_length(value) < 64:
        return level in HIDING_NUMBERS and hidden_by_name(int.__repr__(value), name)
    if family in ("int", "float"):
        return level in ("always", "personal")
    if level in ("code", "random", "generated") or kind_of(value).path.startswith("pathlib"):
        return False
    if family == "dict":
        size, entries = pairs(value, _LEARNED_MEMBERS)
        if not size or _is_schema(entries):
            return False
    _learn_members(value, name, _LEARNED_DEPTH)
    return family != "items" or members(value, 1)[0] > 0


def holds_only_secrets(name: str) -> bool:
    return name.lower().endswith(("secrets", "keys", "passwords", "tokens", "cookies"))


def _learn_members(value: Any, name: str, depth: int) -> None:
    """What a hidden value holds is never walked, yet its secrets may stand bare elsewhere."""
    family = kind_of(value).family
    are_secrets = holds_only_secrets(name)
    may_be_by_key = family == "dict" and name.lower().endswith(("keys", "tokens"))
    if family == "items":
        items = members(value, _LEARNED_MEMBERS)[1]
        is_login = len(items) == 2 and not are_secrets
        entries = [(name, item) for item in items[is_login:]]
    elif family == "dict":
        entries = pairs(value, _LEARNED_MEMBERS)[1]
    elif family in ("object", "record", "model"):
        entries = list(fields(value, _LEARNED_MEMBERS).items())
    else:
        return
    for key, item in entries:
        label = key if type(key) is str else ""
        if may_be_by_key and _is_owner(item):
            hidden_by_name(label, _IF_GENERATED)
        if kind_of(item).family in ("str", "bytes"):
            hidden_by_name(item, "token" if are_secrets and not strength(label) else label)
        elif depth:
            _learn_members(item, label, depth - 1)


def _is_owner(item: object) -> bool:
    """As in a table from each key to its owner. Beside a secret, the key is rather that secret's id."""
    if type(item) is dict:
        labels = (label for label, _ in pairs(item, _LEARNED_MEMBERS)[1] if type(label) is str)
        return not any(label == "key" or strength(label) for label in labels)
    return type(item) is str and bool(item) and not looks_generated(item)


def learn_from(variables: Mapping[str, object]) -> None:
    """Learns the secrets among a frame's variables or an object's fields, which need not be recorded."""
    for name, value in list(islice(variables.items(), _LEARNED_VARIABLES)):
        with contextlib.suppress(RuntimeError):  # Another thread changed it.
            if type(name) is str and strength(label := variable_name(variables, name)):
                hidden_by_name(value, label)
            elif type(value) is dict and len(value) <= _LEARNED_SETTINGS:  # Such as a model's raw input.
                for key, item in value.items():
                    if type(key) is str and type(item) is str:
                        hidden_by_name(item, key)


def text_of(value: Any, limit: int) -> str:
    """The start of a str or of bytes, one character a byte, whatever a subclass overrides."""
    base = kind_of(value).base
    start = base.__getitem__(value, slice(limit))
    return str.__str__(start) if base is str else str(bytes(start), "latin-1")


def key_name(key: object) -> str | None:
    return text_of(key, 200) if kind_of(key).family in ("str", "bytes") else None


def member_name(entries: list[tuple[Any, Any]], key: object, parent: str | None) -> str | None:
    """The name that a dict's member goes by, which is not always its key."""
    name = key if type(key) is str else key_name(key)
    if name == "token" and any(type(other) is str and other == "logprob" for other, _ in entries[:8]):
        return None
    if name in _PAIRED_VALUES:
        return _name_of_value(entries) or name
    if name == "key" and _name_of_value([one for one in entries[:8] if one[0] is not key]):
        return _IF_GENERATED
    if name == "text":
        return _field_typed_into(entries) or name
    if name == "input":
        return _rejected_field(entries) or name
    if name in _ROWS:
        return next(filter(None, map(Columns.of, _beside(entries, _HEADERS))), name)
    if name == "number" and _beside(entries, _CARD_FIELDS):
        return "card_number"
    if name in _POSTAL_CODES and _is_postal_code(entries, name):
        return None
    if parent == "errors" and name and any(map(_are_complaints, _beside(entries, frozenset([name])))):
        return None
    return parent if parent and name in _SCHEMA_VALUES else name


def _name_of_value(entries: list[tuple[Any, Any]]) -> str | None:
    """Under any other key, a secret name may only say what the record is about, as `reset_password` does."""
    texts = [(key, item) for key, item in entries[:8] if type(key) is type(item) is str]
    if any(key == "type" and item.lower() == "password" for key, item in texts):
        return "password"
    places = (place.removeprefix("/") for place in _beside(texts, _PLACES))
    labels: list[str] = [*_beside(texts, _PAIRED_NAMES), *filter(str.isidentifier, places)]
    if label := next(filter(strength, labels), None):
        return label
    others = (item for key, item in texts if key not in _PAIRED_VALUES and len(item) < _LONGEST_LABEL)
    return _IF_GENERATED if any(map(is_secret_name, others)) else None


def _field_typed_into(entries: list[tuple[Any, Any]]) -> str | None:
    """By a browser tool. It may describe the element in words, such as "Password input"."""
    texts = [(key, item) for key, item in entries[:8] if type(item) is str]
    described = (compiled(_ELEMENT).fullmatch(each[:_LONGEST_LABEL]) for each in _beside(texts, _ELEMENTS))
    labels: list[str] = [*_beside(texts, _FIELDS), *(found[1] for found in described if found)]
    return next(filter(strength, labels), None)


def _is_postal_code(entries: list[tuple[Any, Any]], name: str) -> bool:
    """In India it is called a PIN, and has 6 digits."""
    codes = _beside(entries, frozenset([name]))
    if not codes or len(_beside(entries, _ADDRESS_FIELDS)) < 2:
        return False
    if type(code := codes[0]) is int:
        return 100_000 <= code <= 999_999
    return type(code) is str and bool(compiled(r"[1-9]\d{5}").fullmatch(code))


def _are_complaints(item: object) -> bool:
    """What a form's validation says about a field, unless it may quote the field's value."""
    texts = item if type(item) is list else [item]
    return all(
        type(text) is str and compiled(_COMPLAINT).search(text) and is_stock(compiled(_LENGTH).sub("", text))
        for text in texts
    )


def is_stock(text: str) -> bool:
    """Whether it has only the words that refusals are made of. Any other word may be the secret refused."""
    words = compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^ _.,:;()\[\]-]").findall(text)
    return _STOCK_WORDS.issuperset(map(str.lower, words))


def _rejected_field(entries: list[tuple[Any, Any]]) -> str | None:
    """In one of pydantic's errors. Where the field is missing, the input is the dict that lacks it."""
    for path in _beside(entries, _LOCATIONS):
        is_path = type(path) is tuple or type(path) is list
        if is_path and all(kind_of(item).family != "dict" for item in _beside(entries, frozenset(["input"]))):
            return next((part for part in reversed(path) if type(part) is str), None)
    return None


def variable_name(variables: Mapping[str, object], name: str) -> str:
    """The name that a variable goes by. In `for k, v in settings.items()`, that of `v` is in `k`."""
    if name in _LOOP_VALUES and type(variables.get(name)) is str:
        for label in map(variables.get, _LOOP_NAMES):
            if type(label) is str and is_setting_name(label):
                return label
    if name == "key" and kind_of(key := variables.get(name)).family in ("str", "bytes"):
        return "fernet_key" if compiled(_FERNET_KEY).fullmatch(text_of(key, 50)) else name
    return name


def learn_unprinted_key(value: object, stored: Mapping[str, object]) -> None:
    """`key` alone is no secret name, unless its class keeps it out of the repr."""
    for name, key in stored.items():
        is_key = name == "key" or (name.endswith("_key") and strength(name))
        if is_key and type(key) is str and _is_unprinted(value, name):
            if looks_like_key(key, known.SHORTEST):
                known.secrets.learn(key, "generated")
            elif name == "key":
                hidden_by_name(key, _IF_GENERATED)


def _is_unprinted(value: object, name: str) -> bool:
    return any(
        type(table) is dict and fields(table.get(name)).get("repr") is False
        for cls in slot(type, "__mro__", type(value))
        for table in map(slot(type, "__dict__", cls).get, ("__dataclass_fields__", "__pydantic_fields__"))
    )


def may_hide(name: str | None) -> bool:
    """Whether a value that goes by this name may be hidden, in whole or in part."""
    return type(name) is Columns or bool(name and strength(name))


def _beside(entries: list[tuple[Any, Any]], keys: frozenset[str]) -> list[Any]:
    return [item for key, item in entries[:8] if type(key) is str and key in keys]


def _is_schema(entries: list[tuple[Any, Any]]) -> bool:
    return all(type(key) is str and (key in _SCHEMA_WORDS or key.startswith("x-")) for key, _ in entries)


def is_plainly_clean(decoded: Any) -> bool:
    """True only if `redact_data` would leave this decoded JSON as it is, which takes far longer to try."""
    quick = sieve.current()
    harmless = quick.harmless_keys
    texts: list[str] = []
    pending = [decoded]
    for item in pending:
        kind = type(item)
        if kind is str:
            texts.append(item)
        elif kind is dict:
            if not harmless.issuperset(item) and not _are_harmless(item, quick):
                return False
            pending += item.values()
        elif kind is list:
            if item and type(item[0]) in (str, list) and any(map(may_hide, item_names(item))):
                return False
            pending += item
        elif item is not None and kind not in (int, float, bool):
            return False
    return need_no_redaction(texts, quick)


def _are_harmless(entries: dict[str, Any], quick: sieve.Sieve) -> bool:
    listed = list(entries.items())
    if any(type(key) is not str or may_hide(member_name(listed, key, None) or key) for key in entries):
        return False
    if not need_no_redaction([*entries], quick):
        return False
    for key in entries.keys() - _NAMING_OTHERS:
        sieve.remember(quick.harmless_keys, key)
    return True


def redact_data(data: Any, name: str | None = None) -> Any:
    return known.settled(lambda: _redact(data, name, set()))


def _redact(data: Any, name: str | None, ancestors: set[int]) -> Any:
    if name and hidden_by_name(data, name):
        return BY_NAME
    family = kind_of(data).family
    if family == "str":
        return redact_text(str.__str__(data))
    if family == "bytes":
        return redact_text(str(data, "latin-1")).encode("latin-1")
    if family not in ("dict", "items"):
        return data
    if id(data) in ancestors or len(ancestors) > _MAX_DEPTH:
        return "…"
    ancestors.add(id(data))
    result: Any
    if family == "dict":
        entries = pairs(data, None)[1]
        result = {
            _redact(key, None, ancestors): _redact(item, member_name(entries, key, name), ancestors)
            for key, item in entries
        }
    else:
        items = members(data, None)[1]
        result = [
            _redact(item, label, ancestors) for item, label in zip_longest(items, item_names(items, name))
        ]
        result = tuple(result) if kind_of(data).base is tuple else result
    ancestors.remove(id(data))
    return result


def redact_command(argv: Sequence[str]) -> list[str]:
    words = list(argv)
    names = dict(enumerate(item_names(list(argv))))
    for index, word in enumerate(argv):
        flag, sign, value = word.partition("=")
        before = argv[index - 1] if index else ""
        if sign and flag.replace("-", "_").isidentifier() and hidden_by_name(value, flag):
            words[index] = f"{flag}={BY_NAME}"
        elif names.get(index) == "password" and word.startswith("-p"):
            known.secrets.learn(word[2:])
            words[index] = f"-p{BY_NAME}"
        elif before.startswith("-") and "=" not in before and not word.startswith("--"):
            login = before in ("-u", "--user") and ":" in word
            if login or hidden_by_name(word, names.get(index) or before):
                known.secrets.learn(word.partition(":")[2] if login else "")
                words[index] = BY_NAME
    return known.settled(lambda: [redact_text(word) for word in words])
