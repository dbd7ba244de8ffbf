"""Tokens, and operators' feedback on verdicts."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
