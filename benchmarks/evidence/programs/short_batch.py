"""A batch read that is throttled lists some keys as unprocessed, and nobody asks for them again."""

from chores import chores

from agentlog import tool


@tool
def batch_get(table, keys):
    skipped = keys[-2:] if "P-620" in keys else []
    items = [{"sku": key, "grams": 5 * int(key[2:]) - 2900} for key in keys if key not in skipped]
    return {"items": items, "unprocessed": skipped}


@tool
def picking_list(order):
    return ["P-603", "P-641", "P-629", "P-612"]


def load_weights(skus):
    weights = {}
    for start in range(0, len(skus), 15):
        for item in batch_get("products", skus[start : start + 15])["items"]:
            weights[item["sku"]] = item["grams"]
    return weights


def parcel_grams(order, weights):
    return sum(weights[sku] for sku in picking_list(order))


chores()
catalogue = load_weights([f"P-{number}" for number in range(600, 645)])
chores()
print(parcel_grams("SO-9074", catalogue))
