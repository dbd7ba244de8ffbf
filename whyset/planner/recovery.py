"""What the planner does about a tag that failed: other SQL, fewer keys at a time, or going on without it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Protocol

from whyset.executor.agent import Stuck
from whyset.executor.pushdown import batches
from whyset.executor.schema import Explorer
from whyset.executor.sql_checks import Wanted
from whyset.executor.sql_writer import SqlWriter
from whyset.i18n import counted
from whyset.llm.asker import Asker
from whyset.llm.records import BudgetSpent, ModelStop
from whyset.planner.fetcher import Fetcher
from whyset.rules.facts import Fact, Record
from whyset.rules.keys import split
from whyset.rules.plan import Contains, Plan
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Runbook, Tag

# A retry asks for at most this share of the keys at a time.
_BATCH_SHARE = 1 / 4


class KnownDrafts(Protocol):
    def waiting(self, tag: Tag) -> Tag | None:
        """The tag as it is in a draft that waits for review, if its SQL is new there."""

    def is_rejected(self, written: Tag) -> bool:
        """Whether a person has turned down a draft with this SQL for the tag."""


class Replanner:
    def __init__(
        self,
        compiled: CompiledRunbook,
        fetcher: Fetcher,
        asker: Asker,
        *,
        may_write: bool,
        drafts: KnownDrafts | None = None,
    ) -> None:
        self._drafts = drafts
        self._compiled = compiled
        self._fetcher = fetcher
        self._asker = asker
        self._writer = TagWriter(compiled.runbook, fetcher, asker)
        self._may_write = may_write and asker.configured

    def has_remedy(self, name: str, fact: Fact) -> bool:
        return fact.state == "unknown" and (self._may_write if fact.needs_sql else name in self._fetcher.too_big)

    async def recover(self, name: str, failed: Fact, keys: frozenset[str] | None, hinging: frozenset[str]) -> Fact:
        """`keys` are what the tag was asked for, and `hinging` those whose verdicts wait for it."""
        tag, fact = self._compiled.runbook.tag(name), failed
        if failed.needs_sql:
            fact = await self.rewritten(tag, failed, keys)
            tag = tag.model_copy(update={"sql": fact.sql})
        if fact.state == "unknown" and keys and name in self._fetcher.too_big:
            fact = await self._in_batches(tag, fact, hinging, math.ceil(len(keys) * _BATCH_SHARE))
        return fact

    async def rewritten(self, tag: Tag, failed: Fact, keys: frozenset[str] | None) -> Fact:
        if self._drafts and (drafted := self._drafts.waiting(tag)):
            self.decide(tag.name, "draft", f"Try the SQL for {tag.name} that waits for review.")
            if not (fact := await self._fetcher.tag(drafted, keys)).needs_sql:
                return replace(fact, sql_by=drafted.sql_by)
        wish = "fails: ask the model to repair it" if tag.sql else "is missing: ask the model to write it"
        self.decide(tag.name, "repair" if tag.sql else "write", f"The SQL of {tag.name} {wish}.")
        words = _detail_words(self._compiled.plan, tag.name)
        fields = [field.name for field in self._compiled.plan.fields.get(tag.name, ())]
        try:
            written = await self._writer.write(
                tag, error=failed.reason, keys=keys or (), detail_words=words, fields=fields
            )
        except ModelStop as stop:
            lead = "No repair" if tag.sql else "None was written"
            return replace(failed, reason=f"{failed.reason} {lead}: {stop.so('the tag is unknown')}.")
        if self._drafts and self._drafts.is_rejected(written):
            return replace(failed, reason=f"{failed.reason} The model wrote only SQL that a person has rejected.")
        return replace(await self._fetcher.tag(written, keys), sql_by=written.sql_by)

    def decide(self, name: str, decision: str, text: str) -> None:
        self._asker.journal.note("planner", "think", "plan", text, data={"replan": decision, "tag": name})

    async def _in_batches(self, tag: Tag, failed: Fact, hinging: frozenset[str], size: int) -> Fact:
        """One at a time, and only until one fails: the database has just shown that it is at a limit."""
        parts = list(batches(hinging, size))
        keys = counted(len(hinging), "key that hinges", "keys that hinge")
        text = f"{tag.name} met a limit: retry it for the {keys} on it"
        self.decide(tag.name, "batches", f"{text}, in {len(parts)} batches." if len(parts) > 1 else f"{text}.")
        rows: dict[str, str] = {}
        covered: set[str] = set()
        records: dict[str, list[Record]] = {}
        last = failed
        doubtful: frozenset[str] = frozenset()
        outcome = "It was fetched only for the keys whose verdicts hinge on it."
        try:
            for part in parts:
                with self._asker.budget.deadline():
                    fact = await self._fetcher.tag(tag, part)
                if fact.state != "fetched":
                    how = "in the same way" if fact.reason == failed.reason else f"too: {fact.reason.removesuffix('.')}"
                    outcome = f"A retry for {len(part):,} of the keys failed {how}."
                    break
                rows.update((last := fact).rows)
                records.update(fact.records or {})
                covered.update(filter(fact.covers, part))
                doubtful |= fact.doubtful
        except BudgetSpent as stop:
            outcome = f"Then {stop.so('the retry for fewer keys was stopped')}."
        kept = replace(failed, reason=f"{failed.reason} {outcome}")
        if not covered:
            return kept
        kept = replace(kept, fields=last.fields, records=None if last.records is None else records)
        return replace(kept, state="fetched", rows=rows, covered=frozenset(covered), doubtful=doubtful)


def _detail_words(plan: Plan, name: str) -> list[str]:
    return list(dict.fromkeys(node.word for node in plan.nodes if isinstance(node, Contains) and node.tag == name))


class TagWriter:
    """For one run or one question. Its tags share one look at the schema."""

    def __init__(self, runbook: Runbook, fetcher: Fetcher, asker: Asker) -> None:
        self._runbook = runbook
        self._fetcher = fetcher
        self._asker = asker
        self.explorer = Explorer(fetcher.source, asker.masker, asker.journal)

    async def write(
        self,
        tag: Tag,
        *,
        error: str = "",
        keys: Collection[str] = (),
        detail_words: Sequence[str] = (),
        fields: Sequence[str] = (),
    ) -> Tag:
        """The tag with `sql` and `sql_by`. Raises ModelStop.

        `error` is what its present SQL fails with. `keys` are some real keys, for a runbook without dimensions.
        `detail_words` are what rules look for in its detail, and `fields` the columns that they test.
        """
        if not (tag.sql or tag.description.strip()):
            raise ModelStop("it has no description to write SQL from")
        first = self._runbook.first_columns(tag)
        known, all_known = (
            frozenset[tuple[str, ...]](tuple(split(key, len(first))) for key in keys if not tag.by),
            False,
        )
        if not isinstance(dimensions := await self._fetcher.dimensions(*tag.by), Stuck):
            all_known = not dimensions.open_ended
            known |= (
                set().union(*dimensions.places(first).values())
                if tag.by or first[1:]
                else {(key,) for key in dimensions.keys}
            )
        wanted = Wanted(
            tag.name, tag.description, first, known, all_known, tuple(detail_words), tag.sql, error, tuple(fields)
        )
        written = await SqlWriter(wanted, self._asker, self.explorer, self._fetcher.execute).write()
        return tag.model_copy(update={"sql": written.sql, "sql_by": written.model})
