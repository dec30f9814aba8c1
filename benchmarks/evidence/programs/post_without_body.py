"""A reply reaches its token limit before a post's last field, each time that it is asked for."""

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


class Post(BaseModel):
    slug: str
    description: str
    content: str


def main():
    agent = Agent(OpenAIChatModel("blog-writer"), output_type=Post, model_settings={"max_tokens": 64})
    with amid_chores():
        print(agent.run_sync("Write a long post on repotting ferns.").output.slug)


main()
