"""Has a model read an operator's whole prompt, and turns its answer into notation that code has checked."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from whyset.common.errors import InputError
from whyset.llm.asker import Asker
from whyset.llm.records import InvalidReply, ModelCall, ModelStop
from whyset.llm.tools import fields_of
from whyset.planner.prose.assembly import Line, Said, assemble
from whyset.planner.prose.grounding import Grounds
from whyset.planner.prose.statements import Answer, Fault, Gives, NewTag, Number, Question
from whyset.rules.compiler import compile_rules
from whyset.rules.layout import lay_out
from whyset.rules.place import Place
from whyset.rules.problems import Problem, say, speaking
from whyset.runbooks import compiler
from whyset.runbooks.columns import columns_of
from whyset.runbooks.model import Runbook, RunbookError, Sentence, Tag, Translation

MAX_SENTENCES = 100
MAX_CHARACTERS = 20_000
MAX_REPAIRS = 2

_USE_THE_NAMES = "Use the names listed. A tag alone tests what it describes, and `new_tag` adds one."
# A full stop after a list's number ends no sentence.
_SENTENCE = re.compile(r"(?:\W*\d+\.\s)?.*?(?:[。！？]+[”」）)]*|[.!?][\"”)]*(?=\s+[^\sa-z])|$)")


@dataclass(frozen=True)
class _Written:
    place: Place
    is_remark: bool = False

    @property
    def text(self) -> str:
        return self.place.text


async def translate(runbook: Runbook, asker: Asker, remarks: Sequence[str] = ()) -> Runbook:
    """The runbook with its `translation`. `remarks` answer a question, or correct the translation that it has.

    Raises RunbookError for a prompt that is ambiguous or could not be read, and ModelStop if no model answers.
    """
    with speaking(compiler.language_of(runbook)):
        return await _Translator(runbook, asker, remarks).translated()


class _Translator:
    def __init__(self, runbook: Runbook, asker: Asker, remarks: Sequence[str]) -> None:
        earlier = runbook.translation
        self._proposed = {(tag.name, tag.description): tag for tag in earlier.tags} if earlier else {}
        told = [f"new_tag {name}: {meaning}" for name, meaning in self._proposed]
        self._earlier = "\n".join([*told, *(text for _, text in earlier.lines)]) if earlier and remarks else ""
        self._remarks = (*(earlier.remarks if earlier else ()), *remarks)
        self._runbook, self._asker = runbook.as_written(), asker
        self._sentences = [*map(_Written, _sentences(runbook.rules))]
        last = runbook.rules[-1][0] if runbook.rules else 1
        self._sentences += [_Written(Place(last, 1, " ".join(each.split())), True) for each in self._remarks]

    async def translated(self) -> Runbook:
        self._require_modest()
        answer, faults = "", list[Fault]()
        for repairs in range(MAX_REPAIRS + 1):
            reply, call = await self._ask(answer, faults)
            meanings = Answer.model_validate(reply).sentences
            said = [(index, each) for index, meaning in enumerate(meanings) for each in meaning.statements]
            self._refuse_what_is_unclear(said)
            is_repeated = answer == (answer := json.dumps(reply, ensure_ascii=False, separators=(",", ":")))
            lines, faults, doubts = self._checked(said)
            if not faults and (repairs or not doubts):
                return self._runbook.model_copy(update={"translation": self._translation(said, lines, doubts, call)})
            if is_repeated:
                break
            faults = faults or [
                Fault(index, f"{number:g} is not used. If it is a threshold, test a field or add a new tag.")
                for index, number in doubts
            ]
        raise self._error(*map(self._unusable, {each.sentence: each for each in reversed(faults)}.values()))

    def _unusable(self, fault: Fault) -> Problem:
        place = self._sentences[fault.sentence].place
        message = say("The model's reading of “{words}” can't be used. {why}", words=place.text.strip(), why=fault.text)
        return Problem.error("not-understood", place, message, say("Reword it, or write it as notation."))

    def _require_modest(self) -> None:
        if too_large := lay_out(self._runbook.rules).too_large:
            raise self._error(too_large)
        if not self._sentences or self._sentences[0].is_remark:
            raise self._error(self._no_rule())
        if len(self._sentences) > MAX_SENTENCES or sum(len(each.text) for each in self._sentences) > MAX_CHARACTERS:
            message = say(
                "A prompt in prose can have {sentences} sentences and {characters:,} characters.",
                sentences=MAX_SENTENCES,
                characters=MAX_CHARACTERS,
            )
            raise self._error(Problem.error("limit", self._sentences[0].place, message, say("Split the runbook.")))

    async def _ask(self, answer: str, faults: Sequence[Fault]) -> tuple[dict[str, Any], ModelCall]:
        runbook, schema = self._runbook, _schema(self._runbook, len(self._sentences))
        fields = {
            tag.name: [f"{name} ({kind})" if kind else name for name, kind in told if name]
            for tag in runbook.tags
            for told in [compiler.fields_of(runbook, tag.name) or ()]
        }
        dimensions = [name for name, _ in columns_of(runbook.dimensions or "") or () if name != runbook.key]
        try:
            reply = await self._asker.ask(
                "planner",
                "rules",
                "Ask for a corrected reading." if faults else "Ask what the prompt means.",
                "translate",
                schema,
                runbook=runbook,
                fields=fields,
                dimensions=list(dict.fromkeys([*runbook.parts, *dimensions])),
                sentences=self._sentences,
                earlier=self._earlier,
                answer=answer,
                faults=list(dict.fromkeys(map(str, faults)))[:10],
            )
        except InvalidReply as stop:
            message = say("The model could not read the prompt: {why}.", why=stop)
            fix = say("Try again or use a larger model, or write it as notation.")
            raise self._error(Problem.error("not-understood", self._sentences[0].place, message, fix)) from None
        except ModelStop as stop:
            if isinstance(stop.__cause__, InputError):
                raise stop.__cause__ from None
            raise stop.so("the prompt is not translated") from stop
        return reply.value, reply.calls[-1]

    def _refuse_what_is_unclear(self, said: Said) -> None:
        questions = [_asking(self._sentences[index].place, each) for index, each in said if isinstance(each, Question)]
        if questions or not any(isinstance(each, Gives) for _, each in said):
            raise self._error(*questions or [self._no_rule()])

    def _no_rule(self) -> Problem:
        place = self._sentences[0].place if self._sentences else Place(1)
        fix = say("Say which keys get which cause, as in: POPs with packet loss are a carrier fault.")
        return Problem.error("not-understood", place, say("No sentence gives a key a cause."), fix)

    def _checked(self, said: Said) -> tuple[list[Line], list[Fault], list[tuple[int, float]]]:
        """The notation, what is wrong with it, and the numbers of the text that it leaves out."""
        grounds = Grounds(self._runbook, [each.text for each in self._sentences], said)
        faults = list(grounds.made_up_words())
        try:
            lines = assemble(said, self._runbook.main_tag)
        except Fault as fault:
            return [], [*faults, fault], []
        numbered = tuple(enumerate(line.text for line in lines))
        draft = Translation(model="", sentences=(), lines=numbered, tags=tuple(self._new_tags(said)))
        runbook = self._runbook.model_copy(update={"translation": draft}).with_proposed_tags()
        with speaking("en"):
            compiled = compile_rules(numbered, compiler.vocabulary_of(runbook))
            # From an operator, a rule that can never fire is a warning. From a model it is a misreading.
            problems = [each for each in compiled.problems if each.severity == "error" or each.code == "never-fires"]
            problems += compiler.told_kind_faults(runbook, compiled.plan) if compiled.plan else ()
        for problem in problems:
            line = lines[min(problem.line, len(lines) - 1)]
            # The usual fixes for a name are to edit the runbook, which the model can't.
            fix = _USE_THE_NAMES if problem.code == "undefined-name" else problem.fix
            faults.append(Fault(line.sentences[0], f"In `{line.text}`: {problem.message} {fix}"))
        if (plan := compiled.plan) is None:
            return lines, faults, []
        for index, each in said:
            if isinstance(each, NewTag) and each.name not in plan.tags:
                faults.append(Fault(index, f"No rule tests the new tag {each.name}."))
        places = [each.place.line for each in plan.statements]
        for place, line in enumerate(lines):
            if places.count(place) != (not line.is_label):
                faults.append(Fault(line.sentences[0], f"In `{line.text}`: `when` must be one test, and nothing else."))
        return lines, [*faults, *grounds.made_up_values(plan, lines)], list(grounds.lost_numbers(plan))

    def _new_tags(self, said: Said) -> Iterator[Tag]:
        for index, each in said:
            if isinstance(each, NewTag):
                new = Tag(name=each.name, description=each.meaning, line=self._sentences[index].place.line)
                yield self._proposed.get((each.name, each.meaning), new)

    def _translation(
        self, said: Said, lines: Sequence[Line], lost: Sequence[tuple[int, float]], call: ModelCall
    ) -> Translation:
        notes = [(index, say("{number} is not used.", number=f"{number:g}")) for index, number in lost]
        for index, each in said:
            if isinstance(each, Number):
                notes.append((index, say("“{words}” is read as {value}.", words=each.words, value=each.value)))
            elif isinstance(each, NewTag):
                text = say("No tag tells this, so {name} is proposed: {meaning}", name=each.name, meaning=each.meaning)
                notes.append((index, text))
        sentences = []
        for index, written in enumerate(self._sentences):
            own = [line for line in lines if index in line.sentences and (not line.is_label or "(" in line.text)]
            note = " ".join(text for place, text in notes if place == index) or ("" if own else say("Not used."))
            notation = "\n".join(line.text.removeprefix("- ") for line in own)
            sentences.append(Sentence(line=written.place.line, text=written.text.strip(), notation=notation, note=note))
        return Translation(
            model=call.model,
            prompts={call.prompt: call.prompt_version},
            sentences=tuple(sentences),
            lines=tuple((self._sentences[line.sentences[0]].place.line, line.text) for line in lines),
            tags=tuple(self._new_tags(said)),
            remarks=self._remarks,
        )

    def _error(self, *problems: Problem) -> RunbookError:
        ordered = sorted(problems, key=lambda problem: (problem.line, problem.column))
        return RunbookError(self._runbook.file, [replace(each, file=self._runbook.rules_file) for each in ordered])


def _schema(runbook: Runbook, sentences: int) -> dict[str, Any]:
    """With a slot for each sentence and the real names, since a small model stops early and makes names up."""
    schema = fields_of(Answer)
    schema["sentences"] |= {"minItems": sentences, "maxItems": sentences}
    for statement in schema["sentences"]["items"]["properties"]["statements"]["items"]["anyOf"]:
        fields = statement["properties"] = {"kind": statement["properties"]["kind"], **statement["properties"]}
        for test in fields["when"]["items"]["anyOf"] if "when" in fields else ():
            for name in test["properties"].keys() & {"tag", "not_tag"}:
                test["properties"][name]["enum"] = [tag.name for tag in runbook.tags]
    return schema


def _sentences(lines: Sequence[tuple[int, str]]) -> Iterator[Place]:
    """A line's first sentence keeps its indentation. A table's row stays whole."""
    for number, line in lines:
        for found in re.finditer(r".+" if line.lstrip().startswith("|") else _SENTENCE, line):
            if re.search(r"\w", text := found[0].strip() if found.start() else found[0]):
                yield Place(number, found.end() - len(found[0].lstrip()) + 1, text)


def _asking(place: Place, question: Question) -> Problem:
    message = say("“{words}” can be read in several ways. Which do you mean?", words=place.text.strip())
    readings = "".join(f" ({number}) {each}" for number, each in enumerate(question.readings[:5], 1))
    fix = say('Reword it, or give the right reading to `whyset revise RUNBOOK --say "…"`.')
    return Problem.error("ambiguous", place, message + readings, fix)
