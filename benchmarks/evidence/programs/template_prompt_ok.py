"""Nothing is wrong; the prompt asks about a template."""

from chores import ask

text = ask(
    "Translate to French, keeping the placeholders: Hello {name}, your order {order_id} has shipped.",
    "Bonjour {name}, votre commande {order_id} est partie.",
)
print(text.format(name="Ada", order_id=7))
