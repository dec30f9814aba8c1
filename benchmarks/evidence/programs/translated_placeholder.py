"""A model translates the name of a placeholder along with its sentence, and the message cannot be filled."""

from chores import ask, chores

from agentlog import tool

SPANISH = {
    "Welcome back, {name}!": "¡Hola de nuevo, {name}!",
    "Your plan renews on {date}.": "Tu plan se renueva el {date}.",
    "We will charge {amount} to your card.": "Cargaremos {importe} a tu tarjeta.",
    "Questions? Write to {contact}.": "¿Dudas? Escribe a {contact}.",
}


@tool
def source_strings(screen):
    return list(SPANISH)


@tool
def subscription_of(user):
    return {"name": "Inés", "date": "1/4/2031", "amount": "9,90 €", "contact": "ayuda@example.org"}


def localise(screen):
    return [ask(f"Into Spanish: {text}", SPANISH[text], "localiser") for text in source_strings(screen)]


def render(lines, user):
    return " ".join(lines).format(**subscription_of(user))


chores()
renewal = localise("renewal")
chores()
print(render(renewal, "u-5120"))
