"""The reply is validated with the wrong class."""

from chores import ask
from pydantic import BaseModel


class Person(BaseModel):
    name: str
    age: int


class Invoice(BaseModel):
    number: str
    total: float


raw = ask("Extract JSON with name and age: Ada is 36", '{"name": "Ada", "age": 36}')
print(Invoice.model_validate_json(raw))
