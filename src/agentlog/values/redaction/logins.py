"""Passwords in addresses that have no scheme: `ada:PASSWORD@proxy:8080`, and Oracle's `ada/PASSWORD@host`.

Mail addresses, models with a version and repositories with a branch have the same form. So the words before
a login, its host or its password must set it apart.
"""

import re
from collections.abc import Iterator

from agentlog.values.redaction.appearance import compiled, is_placeholder, looks_random
from agentlog.values.redaction.shapes import Finding

_USER = r"(?<![\w./@\\$#%+-])[A-Za-z][\w$#.+-]{,80}+\Z"
_NO_USER = r"(?i)mailto|sips?|xmpp|ssh|scp|acct|npm|to|from|cc|bcc|e?mail|error|warn(?:ing)?|info|debug"
_LOGIN = r"""(?:/(\\?"[^"\s]{1,128}+")|[:/]([^\s/:;,=|"'<>]{4,128}=*))(?<!@)@(?=[\w(/{$])"""
_ORACLE_CLIENT = r"(?:\b(?:sqlplus|sqlldr|expdp|impdp|rman target|CONNECT)(?: -\w+)* |(?i:userid|dsn)=)\Z"
# A port, a socket, Oracle's descriptor, Go's default address, or a name such as databases have.
_SERVER = (
    r"(?i)(?:(?:[a-z{$][\w.{}-]++|[\d.]{7,15}):(?:(?!22\b)\d{2,5}|\$?\{\w+\})|/\w++(?!/)"
    r"|orcl\w*|xe|xepdb\d|[a-z]*db\d*|db(?:host|server)\d*|\w+_(?:high|medium|low|tp))(?![\w.-]*[\w-])"
    r"|//\w|unix\(|\(description|\([\w.-]+:\d+\)|(?:proxy|db)\d*\.[\w-]+\.\w"
)
_VERSION = (
    r"(?i)v?\d+(?![.\d]{6})|[\da-f]{7}|sha\d"
    r"|(?:main|master|head|latest|stable|develop|next|refs|feature|fix|release)(?![a-z])"
)
_MAIL_DOMAIN = r"[\w-]+\.[\w.-]*[A-Za-z]"
_SYMBOL = r"[!$#%^&*?~@]"
_DIGIT_OR_SYMBOL = r"[A-Za-z!$#%^&*?~@]*+\d[A-Za-z\d!$#%^&*?~@]*+|.*[!$#%^&*?~].*"
_PROXY_HOST = r"(?<![\w./-])(?:\d{1,3}(?:\.\d{1,3}){3}|(?:[\w-]+\.)+(?:com|net|org|io|co))\Z"
_PROXY_LOGIN = r""":\d{4,5}:[\w.-]++:((?=[\w-]*[^\w\s"'-]|[^\s\d]*\d)[^\s:/"']{6,128}+)(?![^\s"'])"""


def before_host(text: str, position: int) -> Iterator[Finding]:
    """`position` is that of the sign between the user and the password."""
    login, reach = compiled(_LOGIN).match(text, position), max(position - 100, 0)
    is_clear = login is not None and bool(login[1] or _opens_a_server(login))
    if not login or not (is_clear or text[position] == "/"):
        return
    user, group = compiled(_USER).search(text, reach, position), 1 if login[1] else 2
    if not user or is_placeholder(login[group]) or compiled(_NO_USER).fullmatch(user[0]):
        return
    if is_clear or compiled(_ORACLE_CLIENT).search(text, reach, user.start()):
        yield *login.span(group), "url-password"


def _opens_a_server(login: re.Match[str]) -> bool:
    password, text, host = login[2], login.string, login.end()
    if compiled(_VERSION).match(text, host):
        return False
    if compiled(_SERVER).match(text, host):
        return True
    if compiled(_MAIL_DOMAIN).match(text, host) and not compiled(_SYMBOL).search(password):
        return False
    return (
        text[host].isalnum()
        and bool(compiled(_DIGIT_OR_SYMBOL).fullmatch(password))
        and looks_random(password)
    )


def after_oracle_client(text: str, position: int) -> Iterator[Finding]:
    """`sqlplus ada/PASSWORD`, with no host."""
    login = compiled(r"""\w++(?: +-\w+)*+ +['"]?[\w$#]++/([^\s/@"']{4,}+)(?![/@])""").match(text, position)
    if login and not (is_placeholder(login[1]) or login[1].endswith(".sql")):
        yield *login.span(1), "url-password"


def in_proxy_list(text: str, position: int) -> Iterator[Finding]:
    """Sellers of proxies list each as host:port:user:password."""
    login = compiled(_PROXY_LOGIN).match(text, position)
    is_login = login and compiled(_PROXY_HOST).search(text, max(position - 100, 0), position)
    if login and is_login and not is_placeholder(login[1]):
        yield *login.span(1), "url-password"
