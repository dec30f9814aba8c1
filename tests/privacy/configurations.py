"""Each kind of configuration text, and each way in which a tool shows it."""

import json
import shlex
import string
from xml.sax.saxutils import escape, quoteattr

DJANGO = string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)"
PRINTABLE = string.ascii_letters + string.digits + string.punctuation
NAMES = ["SECRET_KEY", "DB_PASSWORD", "SERPAPI_KEY", "AZURE_DEVOPS_PAT", "API_KEY_WEATHER"]
NAMES += ["DB_PASSWORD_READONLY", "password", "client_secret", "apiKey"]


def doubled(secret, quote):
    return quote + secret.replace(quote, quote * 2) + quote


# Each takes a name and a secret. "visible" must stay readable.
SPACED = {
    "dotenv": lambda n, s: f"DEBUG=1\n{n}={s}\nMODE=visible\n",
    "dotenv, quoted": lambda n, s: f"{n}={json.dumps(s)} # visible\n",
    "export": lambda n, s: f"export {n}={shlex.quote(s)}\necho visible\n",
    "ini": lambda n, s: f"[db]\n{n} = {s}\nmode = visible\n",
    "properties": lambda n, s: f"app.db.{n}={s}\napp.mode=visible\n",
    "yaml": lambda n, s: f"db:\n  {n}: x{s}\n  mode: visible\n",
    "yaml, quoted": lambda n, s: f"db:\n  {n}: {doubled(s, chr(39))}\n  mode: visible\n",
    "yaml block": lambda n, s: f"db:\n  {n}: |-\n    {s[:12]}\n    {s[12:]}\n  mode: visible\n",
    "yaml pair": lambda n, s: f"env:\n  - name: {n}\n    value: {json.dumps(s)}\n  - name: visible\n",
    "compose": lambda n, s: f"environment:\n  - {n}={s}\n  - MODE=visible\n",
    "toml": lambda n, s: f'[db]\n{n} = {json.dumps(s)}\nmode = "visible"\n',
    "json": lambda n, s: json.dumps({n: s, "mode": "visible"}, indent=2),
    "json, compact": lambda n, s: json.dumps({n: s, "mode": "visible"}, separators=",:"),
    "json pair": lambda n, s: json.dumps([{"name": n, "value": s}, "visible"]),
    "json pair, value first": lambda n, s: json.dumps([{"value": s, "name": n}, "visible"], indent=1),
    "json pair, apart": lambda n, s: json.dumps({"Name": n, "Type": "visible", "Value": s}),
    "terraform": lambda n, s: f'variable "{n}" {{\n  type = visible\n  default = {json.dumps(s)}\n}}\n',
    "pg_dump": lambda n, s: f"COPY users (id, {n}, note) FROM stdin;\n1\t{s}\tvisible\n",
    "xml": lambda n, s: f"<db>\n  <{n}>{escape(s)}</{n}>\n  <mode>visible</mode>\n</db>",
    "xml pair": lambda n, s: f'<add key="{n}" value={quoteattr(s)} />\n<add key="visible" />',
    "dockerfile": lambda n, s: f"FROM python\nENV {n} {s}\nRUN visible\n",
    "sql": lambda n, s: f"CREATE ROLE app WITH PASSWORD {doubled(s, chr(39))};\nSELECT visible;",
    "mysql": lambda n, s: f"CREATE USER app IDENTIFIED BY {doubled(s, chr(39))};\nSELECT visible;",
    "csv": lambda n, s: f"id,{n},note\n1,{doubled(s, chr(34))},visible\n",
    "csv, first": lambda n, s: f"{n},note\n{doubled(s, chr(34))},visible\n",
    "tsv": lambda n, s: f"user\t{n}\tnote\nada\t{s}\tvisible\n",
    "markdown table": lambda n, s: f"| user | {n} | note |\n|---|---|---|\n| ada | {s} | visible |\n",
    "psql": lambda n, s: f" id | {n} | note\n----+------+-----\n  1 | {s} | visible\n(1 row)\n",
    "markdown": lambda n, s: f"- **Password:** {s}\n- **Mode:** visible\n",
    "odbc": lambda n, s: f"Driver=x;UID=app;PWD={{{s.replace('}', '}}')}}};Database=visible\n",
    "flag": lambda n, s: f"$ deploy --password {shlex.quote(s)} --mode visible\n",
    "curl": lambda n, s: f"curl -s -u {shlex.quote('app:' + s)} https://visible.example\n",
    "mysql -p": lambda n, s: f"mysql -u app -p{shlex.quote(s)} visible\n",
}
UNSPACED = {
    "url": lambda n, s: f"DATABASE_URL=postgres://ada@corp:{s}@db:5432/visible\n",
    "connection string": lambda n, s: f"Server=db;Password={s.replace(';', '')};Database=visible\n",
    "yaml, value below": lambda n, s: f"db:\n  {n}:\n    x{s}x\n  mode: visible\n",
    "pgpass": lambda n, s: f"db.example.com:5432:visible:ada:{s}\n",
    "pgpass, any database": lambda n, s: f"# visible\n*:*:*:ada:{s}\n",
    "log line": lambda n, s: f"INFO connecting with password=x{s} mode=visible\n",
}
# Source code and notes, where only a value that looks generated is taken for the secret.
LOOSE = {
    "a default in code": lambda n, s: f'{n} = env("VALUE", default={json.dumps(s)})\nvisible = 1\n',
    "a fallback in code": lambda n, s: f"{n} = os.getenv(name) or {json.dumps(s)}\nvisible = 1\n",
    "a setter": lambda n, s: f"db.setPassword({json.dumps(s)}); // visible\n",
    "a login": lambda n, s: f'smtp.login("visible@example.com", {json.dumps(s)})\n',
    "html": lambda n, s: f"<tr><td>Password</td><td>x{escape(s)}</td></tr>\n<p>visible</p>",
    "a label": lambda n, s: f"Password for ada: 7{s}\nvisible\n",
    "a label above": lambda n, s: f"## Password\n\n7{s}\n\nvisible\n",
    "a block": lambda n, s: f"api_keys:\n  weather: {json.dumps(s)}\nmode: visible\n",
    "a section": lambda n, s: f'[secrets]\ndb = {json.dumps(s)}\n[app]\nmode = "visible"\n',
    "kubernetes": lambda n, s: (
        f"kind: Secret\nmetadata:\n  name: visible\nstringData:\n  db: {json.dumps(s)}\n"
    ),
}
KINDS = SPACED | UNSPACED | LOOSE


def prefixed(prefix):
    return lambda text: "".join(prefix.format(n) + line for n, line in enumerate(text.splitlines(True), 8))


def coloured(text):
    lines = (line.replace("=", "\x1b[0m=\x1b[33m", 1) for line in text.splitlines())
    return "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in lines)


VIEWS = {
    "plain": str,
    "cat -n": prefixed("{:6}\t"),
    "colon": prefixed("{}:"),
    "colon and space": prefixed("{}: "),
    "arrow": prefixed("{:4}→"),
    "bar": prefixed("{:3}| "),
    "grep": prefixed("conf/app.cfg:{}:"),
    "grep, context": prefixed("conf/app.cfg-{}-"),
    "grep, no number": prefixed("./.env:"),
    "diff": prefixed("+"),
    "diff, removed": prefixed("-"),
    "colour": coloured,
    "colour, as cat -v shows it": lambda text: coloured(text).replace("\x1b", "^["),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "in json": lambda text: json.dumps({"output": text, "code": 0}),
    "in a repr": lambda text: f"Result(stdout={text!r}, code=0)",
    "numbered, in json twice": lambda text: json.dumps([json.dumps({"a": prefixed("{:6}\t")(text)})]),
    "coloured, in json": lambda text: json.dumps(coloured(text)),
}


def samples(generator):
    """A label, a secret and a text that holds it, for each kind in each view."""
    for kind, write in KINDS.items():
        for view, show in VIEWS.items():
            name = generator.choice(NAMES)
            alphabet, length = generator.choice([(DJANGO, 50), (PRINTABLE, 24), (PRINTABLE, 32)])
            secret = "".join(generator.choices(alphabet, k=length))
            if kind in SPACED and name in ("DB_PASSWORD", "password") and generator.random() < 0.5:
                secret = f"{secret[:6]} {secret[6:17]} {secret[17:]}"
            yield f"{kind}; {view}", secret, show(write(name, secret))


def pieces(secret):
    return {secret[start : start + 8] for start in range(len(secret) - 7)}
