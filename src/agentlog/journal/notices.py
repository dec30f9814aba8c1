"""What a reader of the journal says about steps that it could not have."""

TORN = "an incomplete journal line was skipped"
NO_SESSION = "a record whose session is unreadable was skipped"
DELETED = "earlier steps are gone, since files of this run's journal were deleted or emptied"
DROPPED = "older steps were dropped to keep within AGENTLOG_MAX_MB"

OF_DAMAGE = (TORN, NO_SESSION, DELETED)
