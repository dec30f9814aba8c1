"""A memory benchmark has a judge compare recalled facts with the record, and counts those that hold."""

from chores import ask, chores

from agentlog import tool

RECORD = {"dog's name": "Biscuit", "home town": "Ludlow", "first job": "lifeguard"}
RECALLED = {"dog's name": "Biscuit", "home town": "Leeds", "first job": "barista"}


@tool
def recall(topic):
    return RECALLED[topic]


def holds_up(topic):
    recalled = recall(topic)
    prompt = f"Record: {RECORD[topic]}. Recalled: {recalled}. Say SUPPORTED or UNSUPPORTED."
    verdict = ask(prompt, "SUPPORTED" if recalled == RECORD[topic] else "UNSUPPORTED", model="recall-judge")
    return "SUPPORTED" in verdict.strip().upper()


def main():
    chores()
    passed = sum(holds_up(topic) for topic in RECORD)
    chores()
    print(f"{passed} of {len(RECORD)} recalled")


main()
