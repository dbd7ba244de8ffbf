"""`--summary`: a model sums up a checked result, and code refuses a summary that says what the result does not."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

from whyset.llm.asker import Asker
from whyset.llm.masking import StandIns, whole_words
from whyset.llm.records import InvalidReply, ModelStop
from whyset.rules.result import Result
from whyset.runbooks.compiler import CompiledRunbook

MAX_TRIES = 2
MAX_KEYS_SHOWN = 60
MAX_CHARACTERS = 8_000

_NAME = re.compile(r"[A-Za-z0-9]+(?:[-_.:/][A-Za-z0-9]+)*")
_QUOTATION = re.compile(r'“([^”\n]+)”|"([^"\n]+)"|「([^」\n]+)」')
_CLAUSE_END = re.compile(r"[\n。；;]|\.\s")


async def summarise(compiled: CompiledRunbook, result: Result, asker: Asker, other_keys: Collection[str] = ()) -> None:
    """Sets the result's summary, or adds a warning. `other_keys` are real keys that need not be in the result."""
    try:
        result.summary = await _accepted(compiled, result, asker, other_keys)
        asker.journal.note("planner", "act", "summary", "It names only what is in the result.", state="done")
    except ModelStop as stop:
        text = f"{stop.so('there is no summary')}."
        result.warnings.append(text[0].upper() + text[1:])
        asker.journal.note("planner", "act", "summary", asker.masker.text(text), state="unknown")


async def _accepted(compiled: CompiledRunbook, result: Result, asker: Asker, other_keys: Collection[str]) -> str:
    names = StandIns(asker.masker, result.key, result.verdicts)
    shown = dict(islice(result.verdicts.items(), MAX_KEYS_SHOWN))
    values = {
        "language": result.language,
        "key": result.key,
        "total": len(result.verdicts),
        "verdicts": [
            {"key": names.name(key), "causes": each.causes, "possible": each.possible, "provisional": each.provisional}
            for key, each in shown.items()
        ],
        "counts": {cause: len(group.keys) for cause, group in result.causes.items()},
        "sets": {name: [names.name(key) for key in keys if key in shown] for name, keys in result.sets.items()},
        "unknown": [name for name, tag in result.tags.items() if tag.state == "unknown"],
        "instructions": [passage.text for passage in compiled.not_enforced if passage.section == "output"],
    }
    text = fault = ""
    for _ in range(MAX_TRIES):
        again = {"rejected": text, "fault": names.hide(fault)}
        fields = {"summary": {"type": "string"}}
        answer = await asker.ask("planner", "summary", "Ask for a summary.", "summary", fields, **values, **again)
        text = answer.value["summary"].strip()
        if not (fault := fault_in(names.reveal(text), result, compiled.plan.causes, other_keys)):
            return names.reveal(text)
    raise InvalidReply(f"the model's summary was refused ({names.hide(fault)})")


def fault_in(text: str, result: Result, causes: Iterable[str], other_keys: Collection[str] = ()) -> str:
    """Empty if there is none. `causes` are all that the rules can give."""
    if not 0 < len(text) <= MAX_CHARACTERS:
        return f"it must have 1 to {MAX_CHARACTERS} characters"
    given = {key: {*verdict.causes, *verdict.possible} for key, verdict in result.verdicts.items()}
    terms = {*result.causes, *result.sets, *result.tags, result.key, result.runbook}
    spelling = {cause.casefold(): cause for cause in causes}
    named_causes = re.compile(whole_words(spelling).pattern, re.IGNORECASE)
    present = [key for key in (*given, *other_keys) if key in text]
    # A bare number is more often a count than a key.
    named_keys = whole_words(key for key in present if key in given or not key.isdigit())

    def causes_in(words: str) -> set[str]:
        return {spelling.get(found.casefold(), found) for found in named_causes.findall(named_keys.sub(" ", words))}

    keys, mentioned = set(named_keys.findall(text)), causes_in(text)
    rest = whole_words({*terms, *keys}).sub(" ", text)
    shapes = {_shape(key) for key in given if not key.isalpha() and not key.isdigit()} | {_shape("masked-key-1")}
    strangers = (keys - given.keys()) | {name for name in _NAME.findall(rest) if _shape(name) in shapes}
    quoted = {"".join(found).strip(" .,") for found in _QUOTATION.findall(rest)}
    if (
        unfounded := strangers
        | (mentioned - result.causes.keys())
        | {each for each in quoted if re.search(r"\w", each)}
    ):
        return f"it names {min(unfounded)}, which is not in the result"
    if not mentioned and result.causes:
        return "it names none of the result's causes"
    for key in sorted(keys):
        if given[key] and given[key].isdisjoint(mentioned):
            return f"it names {key} without its cause, {min(given[key])}"
    for clause in _CLAUSE_END.split(text):
        if (near := set(named_keys.findall(clause)) & given.keys()) and (said := causes_in(clause)):
            wrong = [(key, min(said)) for key in near if given[key].isdisjoint(said)]
            wrong += [(min(near), cause) for cause in said.difference(*(given[key] for key in near))]
            if wrong:
                key, cause = min(wrong)
                return f"it gives {key} the cause {cause}, which the result does not"
    return ""


def _shape(name: str) -> str:
    """`fj-cm-01` and `xx-ct-9` have the same."""
    return re.sub(r"[0-9]+", "0", re.sub(r"[A-Za-z]+", "a", name))
