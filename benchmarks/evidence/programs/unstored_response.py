"""A tenant's policy turns storage off, and the next turn still refers to the earlier response by its id."""

import openai
from chores import chores

from agentlog import tool


@tool
def data_policy(tenant):
    return {"tenant": tenant, "residency": "eu", "retention_days": 0}


class Conversation:
    def __init__(self, tenant):
        self.client = openai.OpenAI()
        self.may_store = data_policy(tenant)["retention_days"] > 0
        self.last = openai.omit

    def say(self, text):
        response = self.client.responses.create(
            model="contract-reader", input=text, store=self.may_store, previous_response_id=self.last
        )
        self.last = response.id
        return response.output_text


chores()
conversation = Conversation("lexum")
conversation.say("Clause 9 gives either side ninety days of notice. Is that usual?")
chores()
print(conversation.say("How long was the notice again?"))
