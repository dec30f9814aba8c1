"""Nothing raises: handlers made in a loop all keep its last action, so a mail to archive is deleted."""

from chores import ask, chores

from agentlog import tool


@tool
def list_actions(mailbox):
    return ["star", "archive", "snooze", "delete"]


@tool
def apply_action(action, mail):
    return f"{mail}: {action} done"


def handlers_for(mailbox):
    handlers = {}
    for action in list_actions(mailbox):
        handlers[action] = lambda mail: apply_action(action, mail)  # noqa: B023 - the bug
    return handlers


chores()
handlers = handlers_for("office")
chores()
choice = ask(f"MSG-731 is a signed lease. Choose one of {list(handlers)}.", "archive", "inbox-agent")
outcome = handlers[choice]("MSG-731")
chores()
print(outcome)
