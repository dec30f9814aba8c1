"""format() is not given order_id."""

from chores import ask

text = ask(
    "Translate to French: Hello {name}, your order {order_id} has shipped.",
    "Bonjour {name}, votre commande {order_id} est partie.",
)
print(text.format(name="Ada", order=7))
