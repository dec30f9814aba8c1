"""Nothing is wrong: get-or-create."""

from agentlog import tool

DB = {}


@tool
def get_user(email):
    if email not in DB:
        raise LookupError(f"no user {email}")
    return DB[email]


@tool
def create_user(email):
    DB[email] = {"email": email}
    return DB[email]


try:
    u = get_user("kim@example.com")
except LookupError:
    u = create_user("kim@example.com")
print(u)
