"""A tool has changed when code that it leads to has, however it gets there."""

import re

FILES = {
    "shop/__init__.py": "",
    "shop/rates.py": "RATE = 'constant'\nBASE = 'nested'\nUNUSED = 'other'\n",
    "shop/late.py": "def outer(): return inner()\ndef inner(): return 'late'\ndef unused(): 'other'\n",
    "shop/models.py": """
import dataclasses

class Base:
    @property
    def total(self):
        return 'inherited'

@dataclasses.dataclass
class Order(Base):
    unit: str = 'field'
    def ship(self):
        return 'other'

class Client:
    def fetch(self):
        return 'method'

class Store:
    def find(self):
        return 'annotated'

class Cache:
    def look(self):
        return 'closure'
""",
    "app.py": """
import agentlog, shop.rates
from shop.models import Cache, Client, Order, Store
from shop.rates import (
    RATE as VAT,
)

def by_card():
    return 'table'

client = Client()
WAYS = {"card": by_card}
tool = agentlog.tool

@tool
def constant(): return VAT
@tool
def nested(): return shop.rates.BASE
@tool
def inherited(): return Order().total
@tool
def field(): return Order().unit
@tool
def method(): return client.fetch()
@tool
def table(): return WAYS["card"]()
@tool
def annotated(store: Store): return store.find()
@tool
def late():
    from shop.late import outer
    return outer()
def make(cache):
    @tool(name="closure")
    def closure(): return cache.look()
    return closure

for each in (constant, nested, inherited, field, method, table, late, make(Cache())):
    each()
annotated(Store())
""",
}
TOOLS = {"constant", "nested", "inherited", "field", "method", "table", "annotated", "late", "closure"}


def test_a_change_is_seen_behind_classes_imports_and_tables_but_not_beside_them(project):
    def changed_after_editing(words):
        for name, source in FILES.items():
            project.write(name, re.sub(f"'({'|'.join(words)})'", "'edited'", source))
        return set(re.findall(r"the code of (\w+) has changed", project.agentlog("replay").stderr))

    for name, source in FILES.items():
        project.write(name, source)
    project.agentlog("run", "--", "python", "app.py")

    assert changed_after_editing(["other"]) == set()
    assert changed_after_editing(TOOLS) == TOOLS
