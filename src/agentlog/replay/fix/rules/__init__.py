"""Rules for crashes whose evidence determines the fix. Each proposes, declines or returns None."""

from collections.abc import Callable

from agentlog.replay.fix.crash import Crash, Proposal
from agentlog.replay.fix.rules import keys, missing_names, numbers, raw_results, validators

RULES: dict[str, Callable[[Crash], Proposal | None]] = {
    "near-miss key": keys.near_miss_key,
    "key in an envelope": keys.key_in_an_envelope,
    "untidy key": keys.untidy_key,
    "template field": keys.template_field,
    "key as attribute": missing_names.key_as_attribute,
    "attribute as key": missing_names.attribute_as_key,
    "unparsed JSON": raw_results.unparsed_json,
    "missing await": raw_results.missing_await,
    "near-miss attribute": missing_names.near_miss_attribute,
    "missing import": missing_names.missing_import,
    "near-miss name": missing_names.near_miss_name,
    "near-miss keyword": missing_names.near_miss_keyword,
    "wrapped JSON": raw_results.wrapped_json,
    "parsed twice": raw_results.parsed_twice,
    "number joined to text": numbers.number_joined_to_text,
    "number as text": numbers.number_as_text,
    "loose validator": validators.loose_validator,
}
