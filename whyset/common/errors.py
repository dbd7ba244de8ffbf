"""The errors that whyset raises on purpose. Their messages are written for the person who must act."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from heapq import nlargest, nsmallest

_MOST_COMPARED = 500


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
    word = word[:200].casefold()
    # A full comparison is too slow for every key of a network, so shared pairs of letters choose which get one.
    pairs = {word[index : index + 2] for index in range(len(word))}
    likely = nlargest(_MOST_COMPARED, by_folded, key=lambda each: (sum(map(each.__contains__, pairs)), -len(each)))
    if close := get_close_matches(word, likely, n=1):
        return f"Did you mean {by_folded[close[0]]}?"
    known = nsmallest(13, by_folded.values())
    return f"Known: {', '.join(known[:12]) or 'none'}{', …' if len(known) > 12 else ''}."


def near_miss(word: str, choices: Iterable[str], cutoff: float = 0.75) -> str | None:
    """The choice that the word is most likely a slip for."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word[:200].casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def some(names: Sequence[str]) -> str:
    """The first few, for a message."""
    return ", ".join(names[:10]) + (", …" if len(names) > 10 else "")
