"""Bugs of threads and tasks."""

from benchmarks.evidence.cases import Case
from tests.model_server import Call, Say

_OPEN_AND_INVITE = Say(
    calls=[
        Call("create_channel", {"channel": "inc-dns"}),
        Call("invite_member", {"channel": "inc-dns", "user": "farida"}),
    ]
)

CASES = {
    "rotated_grant": Case(
        {
            "the access was refused": "please sign in again",
            "one task redeemed the grant": "redeem_grant & calendar & grant-a71 & access-b20",
            "the other used it again": "redeem_grant & grant-a71 & reuse detected",
        },
        "redeem_grant & task:contacts",
        ["redeem_grant", "list_meetings"],
        "['stand-up', 'retrospective']",
    ),
    "cancelled_download": Case(
        {
            "the report's wait was cancelled": "CancelledError & report",
            "the download that it shared": "fetch_dataset & churn-weekly | CancelledError & churn-weekly",
            "an earlier caller would hardly wait": "patience_of & preview & 0.05",
        },
        "fetch_dataset",
        ["patience_of"],
        "60",
    ),
    "early_sentinel": Case(
        {
            "the transcript sought": "KeyError & voicemail-08.ogg",
            "an earlier clip gave None": "transcribe & voicemail-04.ogg & None",
        },
        "transcribe & voicemail-04.ogg",
        [
            "transcribe & voicemail-01.ogg",
            "transcribe & voicemail-02.ogg",
            "transcribe & voicemail-03.ogg",
            "flagged_clip",
        ],
        "Please call me back on line 08.",
    ),
    "crossed_locks": Case(
        {
            "one worker waited in vain": "lock wait timeout exceeded & east & CRM-742",
            "the other held that record": "lock_record & west & CRM-742 & held"
            " | next_link & west & [CRM-742,CRM-310]",
            "and wanted the first one's": "lock wait timeout exceeded & west & CRM-310"
            " | next_link & west & [CRM-742,CRM-310]",
        },
        "lock_record & west & CRM-742",
        ["next_link", "lock_record"],
        "['linked', 'linked']",
        also_faulty=["lock_record"],
    ),
    "dependent_calls": Case(
        {
            "she is not in the channel": "user_not_in_channel & farida",
            "her invitation came too early": "invite_member & inc-dns & channel_not_found",
            "both were asked for at once": "incident-agent & create_channel & invite_member & user:farida",
        },
        "invite_member",
        ["incident-agent", "create_channel", "make_commander"],
        "farida leads inc-dns",
        [_OPEN_AND_INVITE],
        also_faulty=["incident-agent"],
    ),
}
