"""Keeps SQL that can't run from going live. Only what an edit changes is looked at, and no row is read."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from sqlglot import exp, parse
from sqlglot.errors import SqlglotError

from whyset.common.threads import run_apart
from whyset.common.times import window_between
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.pushdown import as_subquery
from whyset.executor.source import Ask, Table, TagSource
from whyset.executor.sql_text import words
from whyset.mcp_servers.prometheus.promql import selectors_of
from whyset.planner.fetcher import Fetcher
from whyset.planner.records import field_faults, keyed, with_records
from whyset.rules.facts import Fact
from whyset.rules.place import Place
from whyset.rules.problems import Problem
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import NOT_JUDGED
from whyset.runbooks.non_sql import PromQuery, ToolQuery, non_sql
from whyset.runbooks.queries import front_matter_queries

_OPENINGS = ("select", "with", "from", "(")


def unrunnable(
    new: CompiledRunbook,
    live: CompiledRunbook | None,
    open_source: Callable[[], TagSource | None],
    *,
    syntax_only: bool,
) -> list[Problem]:
    """With `syntax_only`, a table or a column may still be missing: a file can be deployed ahead of its data.

    Without a source, or while it can't be reached, only what is plainly no query is found.
    """
    known = {sql for _, sql, _, _ in _queries(live)} if live else set()
    # A new rule may misread the fields of an old query.
    known -= set() if live and live.plan == new.plan else {new.runbook.tag(name).sql for name in new.plan.fields}
    changed = [each for each in _queries(new) if each[1] not in known]
    doubted = [each for each in changed if not ((syntax_only or non_sql(each[1])) and _parses(each[1]))]
    source = open_source() if doubted else None
    window = window_between(None, None, new.runbook.window, new.runbook.delay)
    fetcher = Fetcher(new.runbook, window, source) if source else None
    problems, shapes = [], {}
    for name, sql, place, file in doubted:
        query = non_sql(sql)
        fault = "" if query or (words(sql) or [""])[0] in _OPENINGS else "It should start with SELECT or WITH."
        if fetcher and isinstance(query, PromQuery):
            # Prometheus can only be asked by running it.
            outcome = run_apart(partial(fetcher.execute, Subtask(name, sql, ask=Ask((), "labels"))))
            fault = outcome.reason if isinstance(outcome, Stuck) and "parse error" in outcome.reason else ""
        elif fetcher and not (query or fault or fetcher.met_outage):
            outcome = run_apart(partial(fetcher.execute, Subtask(name, f"DESCRIBE {as_subquery(sql)}")))
            if (
                isinstance(outcome, Stuck)
                and outcome.needs_sql
                and (not syntax_only or "Syntax error" in outcome.reason)
            ):
                fault = outcome.reason
            if not isinstance(outcome, Stuck) and name in new.plan.fields and sql == new.runbook.tag(name).sql:
                table = Table([row[0] for row in outcome.rows], [], types=[row[1] for row in outcome.rows])
                width = len(new.runbook.first_columns(new.runbook.tag(name)))
                shapes[name] = with_records(Fact("fetched"), keyed(table, width), new.runbook.zone)
        if fault:
            problem = Problem.error(
                "dry-run", place, f"The {'query' if query else 'SQL'} of {name} can't run. {fault}", "Correct it."
            )
            problems.append(replace(problem, file=file))
    return problems + field_faults(new, shapes)


def _parses(sql: str) -> bool:
    """Our parsers refuse some sound queries, so only their yes is believed."""
    if query := non_sql(sql):
        return isinstance(query, ToolQuery) or selectors_of(query.promql, frozenset()) is not None
    try:
        return [isinstance(each, exp.Query) for each in parse(sql, read="clickhouse") if each] == [True]
    except (SqlglotError, RecursionError):
        return False


def _queries(compiled: CompiledRunbook) -> Iterator[tuple[str, str, Place, str | None]]:
    """Each with its name, its place, and the catalogue that it is in."""
    runbook = compiled.runbook
    for name, sql in front_matter_queries(runbook):
        yield f"`{name}`", sql, runbook.place_of(name), None
    for tag in map(runbook.tag, compiled.plan.tags):
        for own in (tag.sql, tag.freshness):
            if own and own != NOT_JUDGED:
                yield tag.name, own, Place(tag.line), tag.catalogue
