"""Lint that needs the database: runs each of a runbook's queries once."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from whyset.common.errors import WhysetError
from whyset.executor.agent import Stuck
from whyset.executor.source import TagSource
from whyset.investigator.signals import SignalReader
from whyset.mcp_servers.errors import QueryError
from whyset.planner.dimensions import Dimensions, strange_values
from whyset.planner.fetcher import Fetcher
from whyset.planner.leads import metric_rows
from whyset.planner.records import field_faults
from whyset.rules.facts import Fact
from whyset.rules.place import Place
from whyset.rules.plan import Contains
from whyset.rules.problems import Problem
from whyset.runbooks.compiler import CompiledRunbook, problem_with
from whyset.runbooks.model import Runbook, Tag
from whyset.runbooks.non_sql import PromQuery, non_sql
from whyset.runbooks.queries import takes_keys
from whyset.store.runs import Request

_FIX_SQL = "Correct the query."


async def dry_run(compiled: CompiledRunbook, request: Request, source: TagSource) -> list[Problem]:
    """Raises WhysetError if the database can't be reached, which is no fault of the runbook."""
    runbook, plan = compiled.runbook, compiled.plan
    try:
        if not all(non_sql(runbook.tag(name).sql) for name in plan.tags):
            await source.query("SELECT 1", {})
    except QueryError as error:
        raise WhysetError(str(error)) from None
    fetcher = Fetcher(runbook, request.window, source, plan=plan)
    problems: list[Problem] = []
    facts: dict[str, Fact] = {}
    for tag in map(runbook.tag, plan.tags):
        problems += [problem_with(tag, problem) for problem in await _try_tag(fetcher, runbook, tag, facts)]

    problems += field_faults(compiled, facts)
    for name in runbook.relations.keys() & set(plan.dimensions):
        if (fact := await fetcher.relation(name)).state != "fetched":
            message = f"The relation {name} fails a dry run. {fact.reason}"
            problems.append(Problem.error("dry-run", runbook.place_of("relations"), message, _FIX_SQL))

    searched = {node.tag for node in plan.nodes if isinstance(node, Contains)}
    for name, fact in facts.items():
        if name in searched and fact.rows and not any(fact.rows.values()):
            message = f"A rule searches the detail of {name}, which has none."
            problems.append(
                problem_with(runbook.tag(name), Problem.warning("no-detail", Place(), message, "Add a column."))
            )

    fetcher.know(facts[plan.main].rows if plan.main in facts else ())
    columns = [name for name in plan.dimensions if name not in runbook.relations]
    dimensions = await fetcher.dimensions(*columns) if runbook.has_dimensions else None
    if isinstance(dimensions, Stuck):
        problems.append(Problem.error("dry-run", runbook.place_of("dimensions"), dimensions.reason, _FIX_SQL))
        dimensions = None
    problems += () if runbook.parts else _strange_keys(runbook, facts, dimensions)
    problems += strange_values(plan, dimensions) if dimensions else ()
    impacts = await fetcher.impacts(frozenset(facts[plan.main].rows if plan.main in facts else ()))
    if isinstance(impacts, Stuck):
        message = f"The impact query fails. {impacts.reason}"
        problems.append(Problem.error("dry-run", runbook.place_of("impact"), message, _FIX_SQL))
    if runbook.metric:
        try:
            await metric_rows(fetcher, runbook, runbook.metric)
        except WhysetError as error:
            problems.append(
                Problem.error("dry-run", runbook.place_of("metric"), f"The metric fails. {error}", _FIX_SQL)
            )
    reader = SignalReader(runbook, request.window, fetcher.execute)
    for sql in runbook.signals:
        problems += await _try_signals(reader, sql, runbook.place_of("signals"), dimensions)
    return problems


async def _try_signals(reader: SignalReader, sql: str, place: Place, dimensions: Dimensions | None) -> list[Problem]:
    try:
        keys = await reader.keys_of(await reader.describe(sql), None)
    except WhysetError as error:
        return [Problem.error("signals", place, f"A query of `signals` fails a dry run. {error}", _FIX_SQL)]
    if not keys:
        message = "A query of `signals` gives no rows for the window or its history."
        return [Problem.warning("signals", place, message, "Check its table and its time column.")]
    if dimensions and not dimensions.open_ended and dimensions.keys.isdisjoint(keys):
        message = f"The keys of a query of `signals`, such as “{keys[0]}”, match no known key."
        return [Problem.warning("unknown-keys", place, message, "Give the key first, spelt as the main tag does.")]
    return []


async def _try_tag(fetcher: Fetcher, runbook: Runbook, tag: Tag, facts: dict[str, Fact]) -> list[Problem]:
    here = Place()
    if not tag.sql:
        return [Problem.warning("no-sql", here, f"{tag.name} has no SQL.", "Add a ```sql block under its heading.")]
    problems = []
    data = await fetcher.data_of(tag)
    if data.is_broken or (data.is_unreadable and non_sql(tag.sql)):
        problems.append(Problem.error("dry-run", here, f"{tag.name}: {data.stale}", _FIX_SQL))
    elif data.stale:
        fix = "Check ingestion. If its rows come only when something happens, write `freshness: none` under the tag."
        problems.append(Problem.warning("stale", here, f"{tag.name}: {data.stale}", fix))
    # A tool may insist on keys.
    some_keys = frozenset(facts[runbook.main_tag].rows if runbook.main_tag in facts else ()) or frozenset([runbook.key])
    is_asked_for_keys = takes_keys(tag.sql) and tag.name != runbook.main_tag
    table = await fetcher.rows_of(tag, some_keys if is_asked_for_keys else None)
    fact = Fact.unknown(table.reason) if isinstance(table, Stuck) else await fetcher.fact_from(tag, table)
    if isinstance(table, Stuck) or fact.state != "fetched":
        return [*problems, Problem.error("dry-run", here, f"{tag.name} fails a dry run. {fact.reason}", _FIX_SQL)]
    facts[tag.name] = fact
    extra = table.columns[len(runbook.first_columns(tag)) + 1 :]
    if fact.records is None and extra and not isinstance(non_sql(tag.sql), PromQuery):
        message = f"{tag.name} has columns after its detail, which no rule sees: {', '.join(extra)}."
        problems.append(
            Problem.warning("extra-columns", here, message, f"Test one, as {tag.name}.{extra[0]}, or remove them.")
        )
    if tag.by and table.rows and not fact.rows:
        message = (
            f"No key has the {', '.join(tag.by)} of any row of {tag.name}, such as {table.rows[0][: len(tag.by)]}."
        )
        problems.append(Problem.warning("unknown-keys", here, message, "Spell them as the dimensions query does."))
    return problems


def _strange_keys(runbook: Runbook, facts: Mapping[str, Fact], dimensions: Dimensions | None) -> Iterator[Problem]:
    """Without a dimensions query, the known keys are those of the other tags."""
    for name, fact in facts.items():
        known = (
            dimensions.keys if dimensions else {key for other in facts if other != name for key in facts[other].rows}
        )
        if fact.rows and known and known.isdisjoint(fact.rows):
            example = min(fact.rows)
            like = (get_close_matches(example.lower(), sorted(known)[:2_000], n=1) or [min(known)])[0]
            message = f"The keys of {name}, such as “{example}”, match no known key, such as “{like}”."
            fix = f"Make its first column the {runbook.key}. Keys match exactly, case included."
            yield problem_with(runbook.tag(name), Problem.warning("unknown-keys", Place(), message, fix))
