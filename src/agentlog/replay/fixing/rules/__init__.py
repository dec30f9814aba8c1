"""The crashes whose evidence settles the fix. A rule proposes, declines with a reason, or gives None."""

from collections.abc import Callable

from agentlog.replay.fixing.crash import Crash, Proposal
from agentlog.replay.fixing.rules import keys, names, numbers, parsing, validators

RULES: dict[str, Callable[[Crash], Proposal | None]] = {
    "near-miss key": keys.near_miss_key,
    "key in an envelope": keys.key_in_an_envelope,
    "untidy key": keys.untidy_key,
    "template field": keys.template_field,
    "key as attribute": names.key_as_attribute,
    "attribute as key": names.attribute_as_key,
    "unparsed JSON": parsing.unparsed_json,
    "missing await": parsing.missing_await,
    "near-miss attribute": names.near_miss_attribute,
    "missing import": names.missing_import,
    "near-miss name": names.near_miss_name,
    "near-miss keyword": names.near_miss_keyword,
    "wrapped JSON": parsing.wrapped_json,
    "parsed twice": parsing.parsed_twice,
    "number joined to text": numbers.number_joined_to_text,
    "number as text": numbers.number_as_text,
    "loose validator": validators.loose_validator,
}
