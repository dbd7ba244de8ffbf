"""What whyset says to a model: versioned Markdown files that a user can override."""

from whyset.prompts.library import Prompts
from whyset.prompts.template import Message, Prompt

__all__ = ["Message", "Prompt", "Prompts"]
