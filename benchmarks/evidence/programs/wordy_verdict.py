"""Nothing raises: one verdict of twelve is a sentence, and the word sought in it means the opposite."""

from chores import ask, chores

from agentlog import tool


@tool
def publish(post):
    return True


def verdict(number):
    reply = "This is not SAFE: it gives a home address." if number == 7 else "SAFE"
    return ask(f"Moderate this post, in one word: post-{number + 880}", reply)


chores()
published = [publish(f"post-{number + 880}") for number in range(12) if "SAFE" in verdict(number)]
chores()
print(len(published))
