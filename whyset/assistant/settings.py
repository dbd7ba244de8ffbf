"""The assistant's settings."""

from pydantic import Field

from whyset.settings import Folder, HomeSettings


class AssistantSettings(HomeSettings):
    ask_steps: int = Field(default=10, ge=1, le=100)
    """Replies of the model, for one question that no runbook covers."""
    history_tokens: int = Field(default=3_000, ge=100)
    skills: Folder | None = None
    skill_scripts: str = ""
    """The skills whose scripts may run, by name, with commas between."""
    skill_seconds: float = Field(default=20, gt=0, le=600)
