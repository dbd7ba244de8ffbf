"""What every kind of case has in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from whyset.llm.client import ModelClient

Outcome = Literal["right", "wrong", "refused", "failed"]
"""`refused` is an honest "not understood" where there was an answer. `failed` is no reply from the model."""


@dataclass(frozen=True)
class Score:
    outcome: Outcome
    answer: str
    why: str = ""


class Case(BaseModel):
    """One line of a file of cases. Each kind is a subclass, listed in `loading.KINDS`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str = Field(min_length=1)
    kind: str
    language: str = "en"
    topic: str = "other"
    split: str = "tuning"

    @abstractmethod
    async def score(self, model: ModelClient | None) -> Score:
        """Do the product's own work on the case, and judge the answer by its meaning."""
