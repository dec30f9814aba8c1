import pytest

from agentlog_instrumentors.hosts.web_redaction import redacted_request

SECRET = "Tk4pW9zQ7mB2xR5v"
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"


def multipart(name, value):
    return f'--b\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n--b--\r\n'


def kept(body, content_type="", query="", headers=()):
    return redacted_request("/a%20b", query, [("Content-Type", content_type), *headers], body)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('{ "text":"é",\n "n": 1e2 }'.encode(), "application/json"),
        (b'{"cut": ', "application/json"),
        (b"text=a%20b+c&empty=&flag", FORM),
        (multipart("note", "one\r\ntwo").encode(), MULTIPART),
        ("name;city\nZoë;Köln".encode("latin-1"), "text/csv"),
    ],
)
def test_a_request_with_no_secret_is_kept_byte_for_byte(body, content_type):
    url, _, value, encoding = kept(body, content_type, "q=a%20b&q=c&page=2")
    assert (url, value.data.encode(encoding), value.kept) == ("/a%20b?q=a%20b&q=c&page=2", body, "exact")


@pytest.mark.parametrize(
    "given",
    [
        {"body": f'{{"user": {{"password": "{SECRET}"}}}}'.encode()},
        {"body": f"user=ann&password={SECRET}".encode(), "content_type": FORM},
        {"body": multipart("password", SECRET).encode(), "content_type": MULTIPART},
        {"body": b"", "query": f"page=2&access_token={SECRET}"},
        {"body": b"", "query": f"key={SECRET}"},
        {"body": b"", "headers": [("Cookie", f"id={SECRET}"), ("X-Shop-Hmac", SECRET)]},
        {"body": f"echo {SECRET}".encode(), "headers": [("Authorization", f"Bearer {SECRET}")]},
        {"body": b"", "headers": [("Referer", f"https://shop.test/?token={SECRET}")]},
    ],
)
def test_a_secret_is_hidden_wherever_a_request_holds_it(given):
    text = repr(kept(**given))
    assert SECRET not in text
    assert "<redacted:" in text


def test_a_binary_or_compressed_body_is_not_kept():
    assert kept(b"PK\x03\x04\x00\x00")[2] is None
    assert kept(b"\x8b\x05abc", headers=[("Content-Encoding", "br")])[2] is None
