"""`--grouping model`: a model proposes each key's causes, and tries again on the checker's differences."""

from collections.abc import Sequence

from whyset.i18n import counted
from whyset.llm.asker import Asker
from whyset.llm.masking import StandIns
from whyset.llm.records import ModelStop
from whyset.rules.checker import check_grouping
from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import Facts
from whyset.rules.plan import Contains, DimensionIn, InTag, IsEmpty, KeyIn
from whyset.rules.printer import print_condition
from whyset.rules.result import Difference, Proposal, Result
from whyset.runbooks.compiler import CompiledRunbook

MAX_PROPOSALS = 3
MAX_KEYS = 200
KEYS_A_CALL = 20
_DIFFERENCES_SHOWN = 40


class Proposer:
    """The model sees which of the rules' tests hold for each key, and never a row."""

    def __init__(self, compiled: CompiledRunbook, facts: Facts, result: Result, asker: Asker) -> None:
        self._compiled = compiled
        self._plan = plan = compiled.plan
        self._facts = facts
        self._result = result
        self._asker = asker
        named = (key for node in plan.nodes if isinstance(node, KeyIn) for key in node.keys)
        self._names = StandIns(asker.masker, plan.key, dict.fromkeys([*result.verdicts, *named]))
        evaluation = Evaluation(plan, facts)
        self._tests = {
            print_condition(node, plan.key).removeprefix(f"{plan.key} ∈ "): evaluation.truth(node)
            for node in (InTag(plan.main), *plan.nodes)
            if isinstance(node, InTag | Contains | DimensionIn | IsEmpty) or node in evaluation.workings
        }

    async def propose(self, tries: int = MAX_PROPOSALS) -> None:
        """Adds the proposals to the result, and a warning unless the last is right. The verdicts stay as they are."""
        try:
            if not (why := await self._disagreement(tries)):
                return
        except ModelStop as stop:
            why = str(stop)
        text = f"The computed grouping stands: {why}."
        self._result.warnings.append(text)
        self._asker.journal.note("planner", "think", "plan", text, data={"replan": "computed-grouping"})

    async def _disagreement(self, tries: int) -> str | None:
        keys = sorted(self._result.verdicts)
        if len(keys) > MAX_KEYS:
            return f"{len(keys):,} keys are more than the {MAX_KEYS} that a model is asked to group"
        parts = [keys[start : start + KEYS_A_CALL] for start in range(0, len(keys), KEYS_A_CALL)]
        grouping: dict[str, list[str]] = {}
        differences: list[Difference] = []
        for number in range(1, tries + 1):
            before = dict(grouping)
            for part in parts:
                own = [each for each in differences if each.key in part]
                if own or number == 1:
                    grouping |= await self._ask(part, grouping, own)
            differences = check_grouping(self._plan, self._facts, grouping).problems
            wrong = len({each.key for each in differences})
            self._result.proposals.append(Proposal(wrong, differences))
            text = f"The model's proposal {number} is wrong about {wrong} of {counted(len(keys), 'key')}."
            agreed = f"The checker agrees with the model's proposal {number}."
            self._asker.journal.note("planner", "act", "grouping", text if wrong else agreed, state="done")
            if not differences:
                return None
            if grouping == before:
                break
        proposals = len(self._result.proposals)
        return f"the model's proposal {proposals} is still wrong about {wrong} of {counted(len(keys), 'key')}"

    async def _ask(
        self, keys: Sequence[str], grouping: dict[str, list[str]], differences: Sequence[Difference]
    ) -> dict[str, list[str]]:
        names, causes = self._names, self._plan.causes
        listed = {"type": "array", "items": {"type": "string", "enum": [*causes]}, "maxItems": len(causes)}
        answer = await self._asker.ask(
            "planner",
            "grouping",
            f"Ask for the causes of {counted(len(keys), 'key')}.",
            "grouping",
            {names.name(key): listed for key in keys},
            key=self._plan.key,
            rules=names.hide(self._compiled.notation),
            facts=[self._about(key) for key in keys],
            proposal={names.name(key): grouping[key] for key in keys} if differences else None,
            differences=[names.hide(each.message) for each in differences[:_DIFFERENCES_SHOWN]],
        )
        return {key: answer.value[names.name(key)] for key in keys}

    def _about(self, key: str) -> dict[str, object]:
        return {
            "key": self._names.name(key),
            "holds": [self._names.hide(test) for test, truth in self._tests.items() if key in truth.sure],
            "unknown": [self._names.hide(test) for test, truth in self._tests.items() if key in truth.unsure],
        }
