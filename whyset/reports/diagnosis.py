"""Lays out a result: its incidents first, then its keys, sets and the SQL behind them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from whyset.i18n import Words, phrase
from whyset.reports.document import Block, Code, Grid, Heading, Paragraph, Tone
from whyset.reports.leads import investigation_blocks, lead_blocks
from whyset.reports.slices import where_text
from whyset.rules.result import Evidence, Incident, Result, Verdict

_TONES: dict[str, Tone] = {
    phrase("normal"): "good",
    phrase("diagnosed"): "good",
    phrase("partial"): "warning",
    phrase("failed"): "bad",
}
_BRIEF_ROWS = 50
_BRIEF_MEMBERS = 30


def diagnosis_report(result: Result, *, full: bool = True) -> list[Block]:
    """A brief report leaves out the SQL, and cuts long lists with a mark."""
    return list(_Report(result, full).blocks())


def evidence_text(evidence: Evidence, say: Words, leave_out: str | None = None) -> str:
    rows = [f"{tag}: {detail}" if detail else tag for tag, detail in evidence.rows.items() if tag != leave_out]
    return " · ".join([say("line {line}", line=evidence.line), *evidence.figures, *rows]).replace("\n", " / ")


def status_text(result: Result, say: Words) -> str:
    return marked(say(result.status), any(each.provisional for each in result.verdicts.values()), say)


def marked(text: str, provisional: bool, say: Words) -> str:
    return f"{text} [{say('provisional')}]" if provisional else text


def corrected(verdict: Verdict, say: Words) -> str:
    """Empty if nobody has corrected it."""
    if not (said := verdict.correction):
        return ""
    return say("{causes}, says {actor}", causes=say.join(said.causes) or say("no cause"), actor=said.actor)


def draft_notice(result: Result, say: Words) -> str:
    """What a model wrote that no person has approved, and how to review it. Empty if there is no such thing."""
    if not result.draft:
        return ""
    if count := sum(verdict.provisional for verdict in result.verdicts.values()):
        notice = say.plural(
            "Provisional: {count} of {verdicts} rests on a model's work that no person has approved.",
            "Provisional: {count} of {verdicts} rest on a model's work that no person has approved.",
            count,
            verdicts=say.plural("{count} verdict", "{count} verdicts", len(result.verdicts)),
        )
        parts = [notice]
    else:
        parts = [say("Draft: this run used a model's work that no person has approved.")]
    if tags := [name for name, tag in result.tags.items() if tag.provisional]:
        parts.append(say("A model wrote the SQL of {tags}.", tags=say.join(tags)))
    if lines := [str(line) for line in result.draft_lines]:
        parts.append(say("A model read the prose on line {lines} as rules.", lines=say.join(lines)))
    if result.draft_version:
        parts.append(say("Review it: {command}", command=f"whyset review {result.draft_version}"))
    return " ".join(parts)


def sql_title(result: Result, tag: str, say: Words) -> str:
    return say("{name} (written by a model, not approved)", name=tag) if result.tags[tag].provisional else tag


def rule_text(evidence: Evidence, say: Words) -> str:
    if not evidence.sentence:
        return evidence.rule
    return evidence.rule + "\n" + say("A model's reading of: {sentence}", sentence=evidence.sentence)


class _Report:
    def __init__(self, result: Result, full: bool) -> None:
        self._result = result
        self._full = full
        self._say = Words(result.language)
        self._has_impact = any(verdict.impact is not None for verdict in result.verdicts.values())

    def blocks(self) -> Iterator[Block]:
        result, say = self._result, self._say
        name = f"{result.runbook}@{result.variant}" if result.variant else result.runbook
        yield Heading(f"{name}: {status_text(result, say)}", level=1)
        if notice := draft_notice(result, say):
            yield Paragraph(notice, "warning")
        yield from self._summary()
        yield from self._incidents()
        if result.search and result.search.gaps:
            rows = [
                [_span(each.start, each.end), self._members(each.keys, [], 6) or say("all"), each.reason]
                for each in result.search.gaps
            ]
            yield Heading(say("Unknown stretches"))
            yield from self._grid([say("When"), result.key, say("Why")], rows)
        if unknown := [[name, tag.reason] for name, tag in result.tags.items() if tag.state == "unknown"]:
            yield Heading(say("Unknown tags"))
            yield Grid([say("Tag"), say("Why")], unknown, ["warning"] * len(unknown))
        if result.no_data and not result.search:
            yield Heading(say("No data"))
            yield from self._grid([result.key, say("Why")], [list(each) for each in result.no_data.items()])
        if differences := [[each.key, each.message] for each in result.check.problems if each.key is not None]:
            yield Heading(say("Differences"))
            yield from self._grid([result.key, say("Why")], differences)
        if result.verdicts:
            yield from self._possible_causes()
            yield from self._by_key()
            yield from lead_blocks(result, full=self._full)
            yield from investigation_blocks(result, full=self._full)
            yield from self._sets()
        if result.summary:
            yield Heading(say("Summary, written by a model"))
            yield Paragraph(result.summary)
        if self._full:
            yield from self._rules_and_sql()
        else:
            yield from self._model_work()
        yield from self._footer()

    def _summary(self) -> Iterator[Block]:
        result, say = self._result, self._say
        scope = [_filter(name, values) for name, values in result.where.items()]
        scope += [say("without {filter}", filter=_filter(name, values)) for name, values in result.exclude.items()]
        scope += [f"{name}={value}" for name, value in result.params.items()]
        if result.start and result.end:
            scope.insert(0, f"{result.start:%Y-%m-%d %H:%M:%S} → {result.end:%Y-%m-%d %H:%M:%S %z}")
        if search := result.search:
            text = phrase("{windows:,} windows of {minutes:g} min searched, {alerting:,} alerting")
            scope.append(
                say(text, windows=search.windows, minutes=search.window_seconds / 60, alerting=search.alerting)
            )
        if scope:
            yield Paragraph(" · ".join(scope), "quiet")
        if result.message or result.status == "normal":
            yield Paragraph(result.message or say("All normal"), _TONES[result.status])
        if verdicts := result.verdicts.values():
            left = sum(verdict.unexplained for verdict in verdicts)
            counts = {"keys": len(verdicts), "explained": len(verdicts) - left, "unexplained": left}
            parts = [say("{keys} alerting, {explained} explained, {unexplained} left for a person", **counts)]
            if unsure := sum(bool(verdict.possible) for verdict in verdicts):
                parts.append(say("{count} may have other causes", count=unsure))
            is_provisional = any(verdict.provisional for verdict in verdicts)
            yield Paragraph(say.join(parts), "warning" if is_provisional else _TONES[result.status])
        if result.not_reproduced:
            text = phrase(
                "Not reproduced: {keys}. They alerted, but are not in the main tag. That does not mean normal."
            )
            yield Paragraph(say(text, keys=self._members(result.not_reproduced, [], _BRIEF_MEMBERS)), "warning")
        if result.no_data:
            text = phrase("No data: {keys}. Their rows are missing, so nobody can say that they are normal.")
            yield Paragraph(say(text, keys=self._members(list(result.no_data), [], _BRIEF_MEMBERS)), "warning")
        yield from (Paragraph(warning, "warning") for warning in result.warnings)

    def _incidents(self) -> Iterator[Block]:
        result, say = self._result, self._say
        incidents = result.incidents if self._full else result.incidents[:_BRIEF_ROWS]
        if result.search:
            incidents = sorted(incidents, key=lambda each: each.start.timestamp() if each.start else 0)
        columns = {
            say("When"): [_span(each.start, each.end) for each in incidents if result.search],
            say("Cause"): [self._cause(each.cause, each.keys) for each in incidents],
            say("Culprit"): [self._culprit(each) for each in incidents],
            say("Count"): [str(len(each.keys)) for each in incidents],
            self._impact_header: [number_text(each.impact) for each in incidents],
            result.key: [self._members(each.keys, [], 6) for each in incidents],
            say("Owner"): [each.owner or "" for each in incidents],
            say("Next action"): [each.action or "" for each in incidents],
        }
        if shown := {header: cells for header, cells in columns.items() if any(cells)}:
            yield Heading(say("Timeline") if result.search else say("Incidents"))
            tones: list[Tone] = ["warning" if each.unexplained else "plain" for each in incidents]
            yield Grid(list(shown), [list(row) for row in zip(*shown.values(), strict=True)], tones)
            yield from self._more(len(result.incidents) - len(incidents))

    def _culprit(self, incident: Incident) -> str:
        return f"{self._say('Lead')}: {where_text(incident.lead)}" if incident.lead else where_text(incident.culprit)

    def _possible_causes(self) -> Iterator[Block]:
        result, say = self._result, self._say
        rows = [
            [cause, self._members([], each.possible, 6), each.owner or ""]
            for cause, each in result.causes.items()
            if each.possible
        ]
        if rows:
            yield Heading(say("Possible causes"))
            yield Grid([say("Cause"), result.key, say("Owner")], rows, ["warning"] * len(rows))

    def _cause(self, cause: str | None, keys: list[str]) -> str:
        verdicts, say = [self._result.verdicts[key] for key in keys], self._say
        name, count = cause or say("no cause"), sum(each.provisional for each in verdicts)
        name = (
            f"{name} [{say('{count} provisional', count=count)}]"
            if 0 < count < len(keys)
            else marked(name, count > 0, say)
        )
        return "\n".join([name, *dict.fromkeys(f"→ {corrected(each, say)}" for each in verdicts if each.correction)])

    def _by_key(self) -> Iterator[Block]:
        result, say = self._result, self._say
        verdicts = list(islice(result.verdicts.items(), None if self._full else _BRIEF_ROWS))
        impact = [self._impact_header] if self._has_impact else []
        rows = [
            [key, self._causes(verdict), *[number_text(verdict.impact)] * len(impact), self._evidence(verdict)]
            for key, verdict in verdicts
        ]
        tones: list[Tone] = [
            "warning" if each.unexplained or each.possible or each.provisional else "plain" for _, each in verdicts
        ]
        yield Heading(say("By {key}", key=result.key))
        yield Grid([result.key, say("Causes"), *impact, say("Evidence")], rows, tones)
        yield from self._more(len(result.verdicts) - len(rows))

    def _causes(self, verdict: Verdict) -> str:
        say = self._say
        lines = [say.join(verdict.causes)] if verdict.causes else []
        if verdict.possible:
            about = {"causes": say.join(verdict.possible), "tags": say.join(verdict.unknown)}
            lines.append(say("possibly {causes} (unknown: {tags})", **about))
        if self._result.main in verdict.unknown and not verdict.possible:
            lines.append(say("on incomplete data"))
        computed = marked("\n".join(lines) or say("no cause"), verdict.provisional, say)
        return f"{computed}\n→ {corrected(verdict, say)}" if verdict.correction else computed

    def _evidence(self, verdict: Verdict) -> str:
        main = self._result.main
        lines = [evidence_text(evidence, self._say, leave_out=main) for evidence in verdict.evidence]
        return "\n".join(filter(None, [verdict.detail.replace("\n", " / "), *lines]))

    def _sets(self) -> Iterator[Block]:
        result, say = self._result, self._say
        rows = [
            [name, str(len(keys)), self._members(keys, result.undecided.get(name, []), _BRIEF_MEMBERS)]
            for name, keys in result.sets.items()
        ]
        if rows:
            yield Heading(say("Sets"))
            yield Grid([say("Set"), say("Count"), say("Members")], rows)

    def _rules_and_sql(self) -> Iterator[Block]:
        result, say = self._result, self._say
        evidence = (each for verdict in result.verdicts.values() for each in verdict.evidence)
        if fired := {(each.line, rule_text(each, say)) for each in evidence}:
            yield Heading(say("Rules that fired"))
            yield Grid([say("Line"), say("Rule")], [[str(line), rule] for line, rule in sorted(fired)])
        if any(tag.sql for tag in result.tags.values()):
            yield Heading("SQL")
            yield from (Code(sql_title(result, name, say), tag.sql) for name, tag in result.tags.items() if tag.sql)

    def _model_work(self) -> Iterator[Block]:
        """Even a brief report shows it: a glance at wrong SQL is the quickest way not to trust it."""
        result, say = self._result, self._say
        evidence = (each for verdict in result.verdicts.values() for each in verdict.evidence)
        rules = {(each.line, rule_text(each, say)) for each in evidence if each.sentence}
        if rules:
            yield Heading(say("Rules that a model wrote"))
            yield Grid([say("Line"), say("Rule")], [[str(line), rule] for line, rule in sorted(rules)])
        if queries := [(name, tag.sql) for name, tag in result.tags.items() if tag.provisional and tag.sql]:
            yield Heading("SQL")
            yield from (Code(sql_title(result, name, say), sql) for name, sql in queries)

    def _footer(self) -> Iterator[Block]:
        result, say = self._result, self._say
        if result.verdicts and (skipped := [name for name, tag in result.tags.items() if tag.state == "skipped"]):
            yield Paragraph(say("Not needed, so not fetched: {tags}", tags=say.join(skipped)), "quiet")
        if counts := [str(proposal.wrong_keys) for proposal in result.proposals]:
            text = phrase("The model's grouping, wrong keys in each proposal: {counts}")
            yield Paragraph(say(text, counts=say.join(counts)), "quiet")
        if result.check.ok and result.draft:
            yield Paragraph(say("The checker confirms the set logic, not what the model wrote"), "warning")
        elif result.check.ok:
            yield Paragraph("✓ " + say("Confirmed by the independent checker"), "good")
        else:
            yield Paragraph("✗ " + say("Not confirmed by the independent checker"), "bad")
        if result.run:
            spent = [
                say.plural("{count} tag query", "{count} tag queries", result.usage.queries),
                say.plural("{count} model call", "{count} model calls", result.usage.model_calls),
                say("{seconds} s", seconds=f"{result.usage.seconds:.2f}"),
            ]
            parts = [
                say("run {run}", run=result.run),
                say("version {version}", version=result.version),
                say.join(spent),
            ]
            if tokens := result.usage.input_tokens + result.usage.output_tokens:
                parts.append(say.plural("{count:,} token", "{count:,} tokens", tokens))
            yield Paragraph(" · ".join(parts), "quiet")

    @property
    def _impact_header(self) -> str:
        return f"{self._say('Impact')} {self._result.impact_unit}".strip()

    def _grid(self, headers: list[str], rows: list[list[str]]) -> Iterator[Block]:
        shown = rows if self._full else rows[:_BRIEF_ROWS]
        yield Grid(headers, shown)
        yield from self._more(len(rows) - len(shown))

    def _more(self, count: int) -> Iterator[Block]:
        if count:
            yield Paragraph(self._say("… and {count} more", count=count) + " (--full)", "quiet")

    def _members(self, sure: list[str], unsure: list[str], brief: int) -> str:
        def listed(keys: list[str]) -> str:
            shown = keys if self._full else keys[:brief]
            more = [self._say("… and {count} more", count=len(keys) - len(shown))] if len(shown) < len(keys) else []
            return " ".join([", ".join(shown), *more])

        perhaps = self._say("perhaps {keys}", keys=listed(unsure)) if unsure else ""
        return "\n".join(filter(None, [listed(sure), perhaps]))


def _filter(name: str, values: list[str]) -> str:
    """An alert's run is filtered by every key that alerted."""
    return f"{name}={'|'.join(values[:8])}" + (f"|… ({len(values):,})" if values[8:] else "")


def _span(start: datetime | None, end: datetime | None) -> str:
    if not (start and end):
        return ""
    return f"{start:%m-%d %H:%M} → {end:{'%H:%M' if end.date() == start.date() else '%m-%d %H:%M'}}"


def number_text(value: float | None) -> str:
    return "" if value is None else f"{value:,.1f}".removesuffix(".0") if abs(value) >= 1 else f"{value:.3g}"
