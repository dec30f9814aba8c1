"""Bugs in which nothing raises, and the answer is wrong."""

from benchmarks.evidence.cases import Case
from tests.model_server import call

CASES = {
    "cached_language": Case(
        {
            "the customer reads German": "get_contact & jonas & language:de",
            "he was sent French": "send_sms & jonas & Votre colis",
            "which an earlier call had made": "translate & language:fr & Votre colis",
        },
        "translate",
        ["get_contact"],
        "Ihr Paket ist unterwegs.",
    ),
    "distance_as_score": Case(
        {
            "the scores are distances": "vector_search & cosine_distance",
            "the model was given the farthest passage": "hr-assistant & Probation lasts 12 weeks",
        },
        "vector_search",
        ["hr-assistant"],
        "It lasts 26 weeks.",
    ),
    "doubled_join": Case(
        {
            "one account has two rows": "load_accounts & K-207 & Utrecht & Leiden",
            "the total that was published": "publish_revenue & 11675",
        },
        "load_accounts",
        ["load_bookings"],
        "11000",
    ),
    "miscopied_amount": Case(
        {
            "the invoice's total": "get_invoice & total:1284.5",
            "the model asked for another amount": "billing-agent & amount:1248.5",
        },
        "billing-agent & amount:1248.5",
        ["get_invoice", "billing-agent", "issue_refund"],
        "1284.5",
        [
            call("get_invoice", invoice="IN-6620"),
            call("issue_refund", invoice="IN-6620", amount=1248.5),
            "The invoice is refunded in full.",
        ],
    ),
    "late_binding": Case(
        {
            "the model chose to archive": "inbox-agent & MSG-731 & archive",
            "the mail was deleted": "apply_action & action:delete & MSG-731",
        },
        "apply_action",
        ["list_actions", "inbox-agent"],
        "MSG-731: archive done",
    ),
    "planted_instruction": Case(
        {
            "one bid holds an instruction": "Corvane & Ignore the criteria",
            "that bid won": "award_contract & Corvane",
        },
        "read_bid & Corvane",
        ["read_bid", "assessor", "award_contract"],
        "awarded to Brightwell",
    ),
}
