"""One payment has a method that the model was not trained on, which adds a column that has no weight."""

import pandas as pd
from chores import chores

from agentlog import tool


@tool
def load_risk_model(version):
    return {"amount": 0.002, "method_card": 0.31, "method_cash": 0.12, "method_transfer": 0.05}


@tool
def recent_payments(shop):
    methods = [["card", "cash", "transfer"][number % 3] for number in range(60)]
    methods[41] = "voucher"
    return pd.DataFrame({"amount": [15.0 + 3 * number for number in range(60)], "method": methods})


def risk_of(payments, model):
    features = pd.get_dummies(payments, columns=["method"], dtype=float)
    return features.dot(pd.Series(model))


chores()
model = load_risk_model("v14")
payments = recent_payments("shop-ghent")
chores()
print(risk_of(payments, model).idxmax())
