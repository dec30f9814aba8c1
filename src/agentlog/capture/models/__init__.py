"""Model calls as steps."""
