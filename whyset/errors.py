"""The errors that whyset raises on purpose. Their messages are written for the person who must act."""

from collections.abc import Iterable
from difflib import get_close_matches


class WhysetError(Exception):
    """Something that whyset was asked to do could not be done. Commands exit with 1."""


class InputError(WhysetError):
    """A file, an argument or a setting is wrong. Commands exit with 2."""


class NotFoundError(InputError):
    """No runbook, run or key has the given name."""


class ConflictError(InputError):
    """What was asked does not fit the present state, as with rejecting a version that is live."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or failing that lists a few."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(word[:200].casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]}?"
    known = sorted(by_folded.values())
    return f"Known: {', '.join(known[:12]) or 'none'}{', …' if len(known) > 12 else ''}."
