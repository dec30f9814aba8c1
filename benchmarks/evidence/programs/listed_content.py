"""Nothing raises: a message's content is a list of blocks, and its repr is sent to the customer."""

from chores import amid_chores
from langchain_anthropic import ChatAnthropic

from agentlog import tool


@tool
def send_reply(channel, text):
    return "delivered"


def main():
    model = ChatAnthropic(model="shop-helper", max_tokens=2000)
    with amid_chores():
        message = model.invoke("When do you open on Sunday?")
        print(send_reply("webchat-81", str(message.content)))


main()
