"""Which names say that their value is a secret. One rule serves variables, keys, columns and text."""

import functools
import re
from typing import Literal

from agentlog import settings
from agentlog.values.redaction.appearance import (
    compiled,
    is_file_name,
    is_state,
    is_term,
    is_unset,
    looks_generated,
    looks_random,
    word_set,
)

Strength = Literal["always", "personal", "code", "text", "random", "generated", None]
"""What a name hides: any value (the first two); what has the form of a PIN or a one-time code; anything but a
number; text that could be a credential; only text that looks generated; nothing."""
HIDING_NUMBERS = ("always", "personal", "code")
CHANGED_VALUES = word_set(
    """old new previous current before after old_value new_value previous_value current_value
    oldValue newValue previousValue currentValue rejectedValue"""
)
"""In a record of a change, as an audit log has, they go by the name of what was changed."""

_SECOND_FACTORS = word_set("otp totp hotp mfa 2fa recovery backup")
_CODE_OWNERS = _SECOND_FACTORS | word_set("auth verification sms reset security")
STEMS = word_set(
    """pass pw secret token key auth cred cookie pat card cc_n cvv cvc ssn iban social salt pepper psk
    mnemonic pin otp recovery backup verification security factor fa_code fa-code facode sms_code smscode
    reset_code seed_phrase seedphrase"""
) | {"fa code", "seed phrase"}
"""Text is searched only for names that hold one of these."""

_ENDINGS = (
    *word_set(
        """password passwords passwd passphrase passcode secret secrets apikey apikeys secretkey privatekey
        accesskey accesstoken authtoken apitoken refreshtoken authorization credential credentials userinfo
        requirepass masterauth sshpass dbpass storepass keypass bindpw rootpw passwort"""
    ),
)
_PERSONAL = word_set(
    """cardnumber cardnum cardno creditcard creditcardnumber ccnumber ccnum cvv cvc cardsecuritycode ssn
    socialsecuritynumber iban ibannumber ssnnumber cvvcode cvccode cvvnumber"""
)
_QUALIFIERS = word_set(
    """value values val str string text bytes raw plain plaintext b64 base64 hex pem json hash header
    prod production dev test staging live old new backup confirm confirmation v readonly ro rw admin root
    primary secondary replica"""
)
# After a secret word, these name something about the secret.
_ABOUT = word_set(
    """id ids name names file files filename path paths dir folder url uri endpoint host port region arn ref
    length len size count min max limit type types kind format mode method scheme algorithm version policy
    rules regex pattern re field fields label prompt hint help message msg error errors exception status state
    at date time timeout ttl age days seconds expiry expires expiration lifetime changed updated reset
    required enabled valid set provider manager store backend class cls handler helper hasher hashers
    validator validators env var variable param prefix suffix usage used budget index list map cache chars
    strength score input form page template description title source scope scopes location attr key command
    placeholder options config settings info"""
)
KEY_OWNERS = word_set(
    """api secret private priv access signing encryption decryption master license ssh account subscription
    auth client app service admin shared hmac jwt aes fernet webhook functions openai anthropic azure aws
    gemini google groq mistral cohere stripe sendgrid preshared"""
)
# These keys find data, and open nothing.
_DATA_KEYS = word_set(
    """cache primary foreign sort partition row column object idempotency public pub publishable hash unique
    group lookup dedup routing shard range index parent dict map file bucket storage blob lock task job run
    issue item record entity node message request trace span step next last start host"""
)
_TOKEN_OWNERS = word_set("api access auth refresh bearer session oauth")
_TEXT_TOKENS = word_set(
    """max min num n per eos bos pad unk sep cls mask stop start end first last next prev previous current
    page continuation cancel cancellation special input output context ctx progress top unexpected"""
)
_OTHER_PINS = word_set(
    """map gpio analog adc read version commit package requirement postal zip area address billing shipping
    delivery pickup parcel"""
)
# The last three are cookies. `session_id`, in two words, is rather a chat's.
_GENERATED = word_set("salt pepper psk sessionid jsessionid phpsessid")
_PASS_OWNERS = word_set("db user admin root smtp mysql pg redis mail ftp proxy")
_OTHER_PASSES = word_set(
    """first second third last next final single multi forward backward render compiler boarding by must
    should all"""
)
_PAT_OWNERS = word_set("github gh gitlab devops ado azure airtable databricks")
_METHODS = word_set(
    "default inherit basic bearer digest oauth oauth2 oidc saml sso ldap kerberos jwt iam anonymous approved"
)
_NOT_HOLDERS = word_set("has is use needs requires require missing invalid no num")
_JUDGING = word_set("check validate verify count test score rate audit compare describe explain estimate")
_ACTING = word_set("reset change update set save store delete remove revoke clear send accept forgot")
_GIVING_NO_CODE = _JUDGING | _ACTING | word_set("resend request submit enter confirm drop")
_SETTINGS = word_set(
    "get read cat lookup getenv env var variable setting settings config option parameter property value file"
)
"""The last word of a tool that returns whatever it is asked for by name."""
_OF_A_COIN_OR_TEXT = word_set("base quote from to buy sell source target src dst bad best predicted sub")
# By a word of the name. A board's pin is 17 or GPIO17, and a share's security code has 4 digits or more.
_CODES = {"pin": r"\d{4,8}", "security": r"\d{3}"}
_ONE_TIME_CODE = r"(?=.{4})(?=.*\d)(?![A-Za-z]++\d{1,4}\Z)[A-Za-z\d]{3,}+(?:[ -][A-Za-z\d]{3,}+)*+"
_WALLET_WORDS = r"(?i)[a-z]++(?:,?\s++[a-z]++){11,}+\s*+"
UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


def hides(name: str, level: Strength, text: str) -> bool:
    """Whether a name of this strength hides this text."""
    if is_unset(text):
        return False
    lowered = name.lower()
    if level == "random":
        is_test = name == "PASS" and text[:4].lower() == "test"
        return looks_random(text) and not is_test and not ("token" in lowered and is_term(text))
    if level == "personal":
        return any(map(str.isdigit, text))
    if level == "code":
        form = next((form for word, form in _CODES.items() if word in _words(name)), None)
        return bool(compiled(form or _ONE_TIME_CODE).fullmatch(text)) or (not form and looks_generated(text))
    if level == "generated":
        return looks_generated(text) and (name.isupper() or not compiled(UUID).fullmatch(text))
    if level == "text" and lowered.endswith("phrase") and "seed" in lowered:  # Also the start of a story.
        return looks_generated(text) or bool(compiled(_WALLET_WORDS).fullmatch(text))
    if lowered.endswith("pwd"):  # Also the working directory.
        return not compiled(r"(?:~|[A-Z]:)?[/\\][\w./\\@ -]*").fullmatch(text)
    if level == "text" and lowered.endswith("token") and _is_other_token(name, text):
        return False
    return "pass" in lowered or not (is_file_name(text) or is_state(text) or text.lower() in _METHODS)


def _is_other_token(name: str, text: str) -> bool:
    """A currency under `base_token`, or a piece of text under `bad_token`."""
    is_word = compiled(r"[A-Z]{2,6}|[A-Z]?[a-z]{1,7}|<\|?/?[a-z_]{1,12}\|?>").fullmatch(text)
    return bool(is_word) and not name.isupper() and not _OF_A_COIN_OR_TEXT.isdisjoint(_words(name)[-2:-1])


def is_chosen_by_people(name: str, level: Strength) -> bool:
    """Whether a word or a short number under this name is the secret. Under `secret` it is rather a label."""
    return level == "code" or (level in ("always", "text") and bool(compiled(r"(?i)pass|pw").search(name)))


def is_about(name: str) -> bool:
    """Whether a member of this name says something about a secret, as `id` and `path` do."""
    return not _ABOUT.isdisjoint(_words(name)[-1:])


def is_secret_name(name: str) -> bool:
    """Whether the name says so by itself, whatever its value looks like."""
    return strength(name) not in (None, "generated", "code")


def strength(name: str) -> Strength:
    return _strength(name[-100:], settings.current().redact)


def is_setting_name(text: str) -> bool:
    """Whether a value is itself a secret name, or the path of a file that has one."""
    return bool(compiled(r"[\w./:-]{1,100}").fullmatch(text)) and strength(text) is not None


def result_name(tool: str, argument: str = "") -> str | None:
    """What a tool's result goes by. `read_setting("smtp_password")` returns what its argument names."""
    if (name := _own_result_name(tool)) or not _reads_settings(tool):
        return name
    is_secret = is_setting_name(argument) and is_secret_name(argument)
    return "token" if is_secret else None  # Which hides a credential, but not "no such setting".


@functools.lru_cache(maxsize=1024)
def _reads_settings(tool: str) -> bool:
    words = _words(tool.rpartition(".")[2])
    return bool(words) and words[-1] in _SETTINGS and words[0] not in _JUDGING | _ACTING


@functools.lru_cache(maxsize=1024)
def _own_result_name(tool: str) -> str | None:
    """`get_password` returns one, and `check_password` does not."""
    verb = next(iter(_words(tool.rpartition(".")[2])), "")
    if strength(tool) == "code" and verb not in _GIVING_NO_CODE:
        return tool
    if verb in _JUDGING or not is_secret_name(tool):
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
    is_variable = name.isupper()
    level = _by_ending(words, len(last_part) > 1, is_variable)
    if level != "code":
        return level or _by_start(words, floor, is_variable)
    if _by_start(words, floor, is_variable):  # As in HSM_TOKEN_PIN, which need not be digits.
        return "always"
    return (
        None if last_part[-2:] in (["pin", "value"], ["pin", "val"]) else level
    )  # What a board's pin reads.


def _by_start(words: list[str], floor: int, is_variable: bool) -> Strength:
    """In API_KEY_WEATHER the last words say whose it is. In API_KEY_ID they say that it is something else."""
    for end in range(len(words) - 1, max(floor - 1, len(words) - (7 if is_variable else 4)), -1):
        if words[end] in _ABOUT:
            break
        level = _by_ending(words[:end], end > floor, is_variable)
        if level == "always":
            is_adjective = end == floor and words[end - 1].startswith(("secret", "cred", "authoriz"))
            return "generated" if is_adjective else "text" if is_variable else "random"
        if level and level != "personal" and words[end - 1] in ("key", "token", "pass", "pwd", "pat"):
            return "generated" if is_variable or level == "text" else None
    return None


def _by_ending(words: list[str], has_owner: bool, is_variable: bool) -> Strength:
    if not words:
        return None
    last, owner = words[-1], words[-2] if len(words) > 1 else ""
    if (owner, last) == ("prior", "authorization"):
        return None
    if last.endswith(_ENDINGS) or owner + last in _ENDINGS or words[-3:] == ["secret", "key", "base"]:
        return "always"
    if not _PERSONAL.isdisjoint((last, owner + last, "".join(words[-3:]))):
        return "personal"
    if level := _of_a_code(words):
        return level
    if last in ("key", "keys") and (owner in KEY_OWNERS or owner.endswith("api")):
        return "text"
    if last == "key" and has_owner and owner not in _DATA_KEYS and not owner.isdigit():
        return "generated"
    if last in _GENERATED or (last == "key" and is_variable and not owner):
        return "generated"
    if last == "mnemonic" and (is_variable or owner in ("wallet", "seed")):
        return "text"
    if last == "pat" and (has_owner or is_variable):
        return "text" if owner in _PAT_OWNERS else "generated"
    if last == "tokens" and owner in _TOKEN_OWNERS:
        return "text"
    if last == "token" and owner not in _TEXT_TOKENS:
        return "text" if has_owner and owner != "reset" else "random"
    if last in ("pass", "pw") and owner not in _OTHER_PASSES:
        return "text" if owner in _PASS_OWNERS or (has_owner and is_variable) else "random"
    if last in ("pwd", "auth", "creds", "cookie", "cookies"):
        return "text"
    return None


def _of_a_code(words: list[str]) -> Strength:
    """A PIN, a one-time code, or what makes such codes or stands in for them."""
    before, owner, last = ["", "", *words][-3:]
    if (before, owner) in (("2", "fa"), ("two", "factor")):
        owner = "2fa"
    if owner == "pin" and last in ("code", "number"):
        owner, last = before, "pin"
    if last == "pin":
        return None if owner in _OTHER_PINS else "code"
    if last in ("otp", "totp", "hotp") or (last == "code" and owner in _CODE_OWNERS):
        return "code"
    if (last in ("codes", "seed") and owner in _SECOND_FACTORS) or (
        last == "phrase" and owner in ("seed", "recovery")
    ):
        return "text"
    return None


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
