"""A story game in which a model, as game master, says what each player is asked."""

import openai
from chores import amid_chores

from agentlog import tool

FORMAT = "Reply as 'ask: <question> || kind: <free or choice>'."
client = openai.OpenAI()
purses = {"miller": 5, "pedlar": 1, "shepherd": 3}


def complete(prompt):
    messages = [{"role": "user", "content": prompt}]
    return client.chat.completions.create(model="game-master", messages=messages).choices[0].message.content


@tool
def pay_toll(player, coins):
    if purses[player] < coins:
        raise ValueError(f"the {player} cannot pay {coins} coins")
    purses[player] -= coins
    return purses[player]


@tool
def prompt_player(player, question, kind):
    return f"The {player} considers: {question}"


def parse_turn(text):
    halves = text.split("||")
    if len(halves) != 2:
        return "What do you do?", "free"
    return halves[0].split("ask: ")[1].strip(), halves[1].removeprefix(" kind: ")


def play(player):
    try:
        pay_toll(player, 2)
        place = "in the market"
    except ValueError:
        place = "outside the gate"
    return prompt_player(player, *parse_turn(complete(f"The {player} is {place}. {FORMAT}")))


with amid_chores():
    print(len([play(player) for player in purses]), "turns played")
