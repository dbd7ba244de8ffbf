"""Why a tool gave no result, with a kind that lets code decide what to do."""

import re
from typing import Literal

from whyset.common.errors import WhysetError

Kind = Literal["refused", "query", "limit", "timeout", "transient", "unavailable"]
SILENT = "deadline"
"""The policy of a transient error from a server that took a call and never answered."""


class QueryError(WhysetError):
    """A tool call that gave no result."""

    def __init__(self, kind: Kind, message: str, *, policy: str | None = None, code: int | None = None) -> None:
        super().__init__(message)
        self.kind: Kind = kind
        self.policy = policy
        self.code = code

    @property
    def for_a_person(self) -> str:
        """Without the advice on which tool a model should call next."""
        return re.sub(r" Call (describe_table|list_databases|list_tables)\b[^.]*\.$", "", str(self))

    def as_json(self) -> dict[str, str]:
        return {"kind": self.kind, "message": str(self)} | ({"policy": self.policy} if self.policy else {})


def refusal(policy: str, reason: str) -> QueryError:
    return QueryError("refused", f"Refused by the {policy} policy: {reason}", policy=policy)
