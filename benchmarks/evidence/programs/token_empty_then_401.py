"""get_token returns an empty token; the API rightly refuses."""

from agentlog import tool


@tool
def get_token():
    return ""


@tool
def list_files(bearer):
    if not bearer:
        raise PermissionError("401 Unauthorized: empty bearer token")
    return []


print(list_files(get_token()))
