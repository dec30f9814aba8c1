def to_cents(text):
    euros, _, cents = text.partition(".")
    return int(euros) * 100 + int(cents)


def total(prices):
    return sum(to_cents(price) for price in prices)
