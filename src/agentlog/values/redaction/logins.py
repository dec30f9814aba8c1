"""Passwords in addresses that have no scheme: `ada:PASSWORD@proxy:8080`, and Oracle's `ada/PASSWORD@host`.

Mail addresses, models with a version and repositories with a branch have the same form. So the words before
a login, its host or its password must set it apart.
"""

import re
from collections.abc import Iterator

from agentlog.values.redaction.appearance import compiled, is_placeholder, looks_random
from agentlog.values.redaction.shapes import Finding

_USER = r"(?<![\w./@\\$#%+-])[A-Za-z][\w$#.+-]{,80}+\Z"
_LOGIN = r"""(?:/(\\?"[^"\s]{1,128}+")|[:/](?!/)([^\s/:;,=|"'<>]{4,128}=*))@(?P<host>[(/]|[\w{$][\w.{}-]*+)"""
_PORT = r":(?:\d{2,5}|\$?\{\w+\})(?![\w.-]*[\w-])"
_SOCKET = r"(?:unix|tcp)?\(|/"
_DATABASE_HOST = r"(?i)orcl|\bxe\b|pdb|\bdb|db\d*\b|_(?:high|medium|low|tp)\Z"
_VERSION = (
    r"(?i)v?\d+[\w-]*(?:\.[\w-]+){,2}|[\da-f]{7,}|sha\d+|main|master|head|latest|stable|develop|next|refs"
)
_MAILBOX = r"[\w.+-]+"
_SLUG = r"[A-Za-z][\w.]*+(?:-[\w.]++){2,}"
_SCHEMES = r"(?i)mailto|sips?|xmpp|ssh|scp|acct|npm|to|from|cc|bcc|e?mail"
_ORACLE_CLIENT = r"(?:\b(?:sqlplus|sqlldr|expdp|impdp|rman target|CONNECT)(?: -\w+)* |(?i:userid|dsn)=)\Z"
_PROXY_HOST = r"(?<![\w./-])(?:\d{1,3}(?:\.\d{1,3}){3}|(?:[\w-]+\.)+(?:com|net|org|io|co))\Z"
_PROXY_LOGIN = r""":\d{4,5}:[\w.-]++:([^\s:/"']{6,128}+)(?![^\s"'])"""


def before_host(text: str, position: int) -> Iterator[Finding]:
    """`position` is that of the sign between the user and the password."""
    reach = max(position - 100, 0)
    user = compiled(_USER).search(text, reach, position)
    if not user or not (login := compiled(_LOGIN).match(text, position)):
        return
    group = 1 if login[1] else 2
    if is_placeholder(login[group]) or compiled(_SCHEMES).fullmatch(user[0]):
        return
    is_for_oracle = text[position] == "/" and compiled(_ORACLE_CLIENT).search(text, reach, user.start())
    if login[1] or is_for_oracle or _opens_a_server(login):
        yield *login.span(group), "url-password"


def _opens_a_server(login: re.Match[str]) -> bool:
    password, host, text = login[2], login["host"], login.string
    if compiled(_PORT).match(text, login.end()) or compiled(_SOCKET).match(text, login.start("host")):
        return True
    if compiled(_VERSION).fullmatch(host):
        return False
    if "." in host and compiled(_MAILBOX).fullmatch(password):
        is_mixed = compiled(r"\d[A-Za-z]+\d|[a-z\d][A-Z].*\d").search(password)
        return bool(is_mixed) and "." not in password and looks_random(password)
    is_word = not looks_random(password) or compiled(_SLUG).fullmatch(password)
    return not is_word or bool(compiled(_DATABASE_HOST).search(host))


def after_oracle_client(text: str, position: int) -> Iterator[Finding]:
    """`sqlplus ada/PASSWORD`, with no host."""
    login = compiled(r"""\w++(?: +-\w+)*+ +['"]?[\w$#]++/([^\s/@"']++)(?![/@])""").match(text, position)
    if login and not is_placeholder(login[1]):
        yield *login.span(1), "url-password"


def in_proxy_list(text: str, position: int) -> Iterator[Finding]:
    """Sellers of proxies list each as host:port:user:password."""
    login = compiled(_PROXY_LOGIN).match(text, position)
    is_login = login and compiled(_PROXY_HOST).search(text, max(position - 100, 0), position)
    if login and is_login and not is_placeholder(login[1]):
        yield *login.span(1), "url-password"
