"""Lays out a result: what to worry about first, then causes, keys, sets and the SQL behind them."""

from collections.abc import Iterator
from itertools import islice

from whyset.reports.document import Block, Code, Grid, Heading, Paragraph, Tone
from whyset.reports.slices import figure, where_text
from whyset.reports.words import Words
from whyset.rules.result import Evidence, Lead, Result, Verdict

_TONES: dict[str, Tone] = {"normal": "good", "diagnosed": "good", "partial": "warning", "failed": "bad"}
_BRIEF_ROWS = 50
_BRIEF_MEMBERS = 30

_BRIEF_KEYS = 10


def diagnosis_report(result: Result, *, full: bool = True) -> list[Block]:
    """A brief report leaves out the SQL, and cuts long lists with a mark."""
    return list(_Report(result, full).blocks())


def evidence_text(evidence: Evidence, words: Words, leave_out: str | None = None) -> str:
    rows = [f"{tag}: {detail}" if detail else tag for tag, detail in evidence.rows.items() if tag != leave_out]
    return " · ".join([words("line {line}", line=evidence.line), *rows]).replace("\n", " / ")


def status_text(result: Result, words: Words) -> str:
    return marked(words(result.status), any(each.provisional for each in result.verdicts.values()), words)


def marked(text: str, provisional: bool, words: Words) -> str:
    return f"{text} [{words('provisional')}]" if provisional else text


def draft_notice(result: Result, words: Words) -> str:
    """What a model wrote that no person has approved, and how to review it. Empty if there is no such thing."""
    if not result.draft:
        return ""
    if count := sum(verdict.provisional for verdict in result.verdicts.values()):
        text = (
            "Provisional: {count} of {keys} {keys:verdict|verdicts} {count:rests|rest} "
            "on a model's work that no person has approved."
        )
        parts = [words(text, count=count, keys=len(result.verdicts))]
    else:
        parts = [words("Draft: this run used a model's work that no person has approved.")]
    if tags := [name for name, tag in result.tags.items() if tag.provisional]:
        parts.append(words("A model wrote the SQL of {tags}.", tags=words.join(tags)))
    if lines := [str(line) for line in result.draft_lines]:
        parts.append(words("A model read the prose on line {lines} as rules.", lines=words.join(lines)))
    if result.draft_version:
        parts.append(words("Review it: {command}", command=f"whyset review {result.draft_version}"))
    return " ".join(parts)


def sql_title(result: Result, tag: str, words: Words) -> str:
    return words("{name} (written by a model, not approved)", name=tag) if result.tags[tag].provisional else tag


def rule_text(evidence: Evidence, words: Words) -> str:
    if not evidence.sentence:
        return evidence.rule
    return evidence.rule + "\n" + words("A model's reading of: {sentence}", sentence=evidence.sentence)


class _Report:
    def __init__(self, result: Result, full: bool) -> None:
        self._result = result
        self._full = full
        self._words = Words(result.language)
        self._has_impact = any(verdict.impact is not None for verdict in result.verdicts.values())

    def blocks(self) -> Iterator[Block]:
        result, words = self._result, self._words
        yield Heading(f"{result.runbook}: {status_text(result, words)}", level=1)
        if notice := draft_notice(result, words):
            yield Paragraph(notice, "warning")
        yield from self._summary()
        if unknown := [[name, tag.reason] for name, tag in result.tags.items() if tag.state == "unknown"]:
            yield Heading(words("Unknown tags"))
            yield Grid([words("Tag"), words("Why")], unknown, ["warning"] * len(unknown))
        if differences := [[each.key, each.message] for each in result.check.problems if each.key is not None]:
            yield Heading(words("Differences"))
            yield from self._grid([result.key, words("Why")], differences)
        if result.verdicts:
            yield from self._by_cause()
            yield from self._by_key()
            yield from lead_blocks(result, full=self._full)
            yield from self._sets()
        if result.summary:
            yield Heading(words("Summary, written by a model"))
            yield Paragraph(result.summary)
        if self._full:
            yield from self._rules_and_sql()
        else:
            yield from self._model_work()
        yield from self._footer()

    def _summary(self) -> Iterator[Block]:
        result, words = self._result, self._words
        scope = [_filter(name, values) for name, values in result.where.items()]
        scope += [words("without {filter}", filter=_filter(name, values)) for name, values in result.exclude.items()]
        if result.start and result.end:
            scope.insert(0, f"{result.start:%Y-%m-%d %H:%M:%S} → {result.end:%Y-%m-%d %H:%M:%S %z}")
        if scope:
            yield Paragraph(" · ".join(scope), "quiet")
        if result.message or result.status == "normal":
            yield Paragraph(result.message or words("All normal"), _TONES[result.status])
        if verdicts := result.verdicts.values():
            left = sum(verdict.unexplained for verdict in verdicts)
            counts = {"keys": len(verdicts), "explained": len(verdicts) - left, "unexplained": left}
            parts = [words("{keys} alerting, {explained} explained, {unexplained} left for a person", **counts)]
            if unsure := sum(bool(verdict.possible) for verdict in verdicts):
                parts.append(words("{count} may have other causes", count=unsure))
            is_provisional = any(verdict.provisional for verdict in verdicts)
            yield Paragraph(words.join(parts), "warning" if is_provisional else _TONES[result.status])
        if result.not_reproduced:
            text = "Not reproduced: {keys}. They alerted, but are not in the main tag. That does not mean normal."
            yield Paragraph(words(text, keys=self._members(result.not_reproduced, [], _BRIEF_MEMBERS)), "warning")
        yield from (Paragraph(warning, "warning") for warning in result.warnings)

    def _by_cause(self) -> Iterator[Block]:
        result, words = self._result, self._words
        groups = result.causes.values()
        columns = {
            words("Cause"): [self._cause(cause) for cause in result.causes],
            words("Count"): [
                f"{len(each.keys)}" + (f" +{len(each.possible)}?" if each.possible else "") for each in groups
            ],
            self._impact_header: [_number(each.impact) for each in groups],
            result.key: [self._members(each.keys, each.possible, 6) for each in groups],
            words("Owner"): [each.owner or "" for each in groups],
            words("Next action"): [each.action or "" for each in groups],
        }
        shown = {header: cells for header, cells in columns.items() if any(cells)}
        if shown:
            yield Heading(words("By cause"))
            tones: list[Tone] = ["warning" if each.catch_all or not each.keys else "plain" for each in groups]
            yield Grid(list(shown), [list(row) for row in zip(*shown.values(), strict=True)], tones)

    def _cause(self, cause: str) -> str:
        keys = self._result.causes[cause].keys
        count = sum(self._result.verdicts[key].provisional for key in keys)
        if 0 < count < len(keys):
            return f"{cause} [{self._words('{count} provisional', count=count)}]"
        return marked(cause, count > 0, self._words)

    def _by_key(self) -> Iterator[Block]:
        result, words = self._result, self._words
        verdicts = list(islice(result.verdicts.items(), None if self._full else _BRIEF_ROWS))
        impact = [self._impact_header] if self._has_impact else []
        rows = [
            [key, self._causes(verdict), *[_number(verdict.impact)] * len(impact), self._evidence(verdict)]
            for key, verdict in verdicts
        ]
        tones: list[Tone] = [
            "warning" if each.unexplained or each.possible or each.provisional else "plain" for _, each in verdicts
        ]
        yield Heading(words("By {key}", key=result.key))
        yield Grid([result.key, words("Causes"), *impact, words("Evidence")], rows, tones)
        yield from self._more(len(result.verdicts) - len(rows))

    def _causes(self, verdict: Verdict) -> str:
        words = self._words
        lines = [words.join(verdict.causes)] if verdict.causes else []
        if verdict.possible:
            about = {"causes": words.join(verdict.possible), "tags": words.join(verdict.unknown)}
            lines.append(words("possibly {causes} (unknown: {tags})", **about))
        return marked("\n".join(lines) or words("no cause"), verdict.provisional, words)

    def _evidence(self, verdict: Verdict) -> str:
        main = self._result.main
        lines = [evidence_text(evidence, self._words, leave_out=main) for evidence in verdict.evidence]
        return "\n".join(filter(None, [verdict.detail.replace("\n", " / "), *lines]))

    def _sets(self) -> Iterator[Block]:
        result, words = self._result, self._words
        rows = [
            [name, str(len(keys)), self._members(keys, result.undecided.get(name, []), _BRIEF_MEMBERS)]
            for name, keys in result.sets.items()
        ]
        if rows:
            yield Heading(words("Sets"))
            yield Grid([words("Set"), words("Count"), words("Members")], rows)

    def _rules_and_sql(self) -> Iterator[Block]:
        result, words = self._result, self._words
        evidence = (each for verdict in result.verdicts.values() for each in verdict.evidence)
        if fired := {(each.line, rule_text(each, words)) for each in evidence}:
            yield Heading(words("Rules that fired"))
            yield Grid([words("Line"), words("Rule")], [[str(line), rule] for line, rule in sorted(fired)])
        if any(tag.sql for tag in result.tags.values()):
            yield Heading("SQL")
            yield from (Code(sql_title(result, name, words), tag.sql) for name, tag in result.tags.items() if tag.sql)

    def _model_work(self) -> Iterator[Block]:
        """Even a brief report shows it: a glance at wrong SQL is the quickest way not to trust it."""
        result, words = self._result, self._words
        evidence = (each for verdict in result.verdicts.values() for each in verdict.evidence)
        rules = {(each.line, rule_text(each, words)) for each in evidence if each.sentence}
        if rules:
            yield Heading(words("Rules that a model wrote"))
            yield Grid([words("Line"), words("Rule")], [[str(line), rule] for line, rule in sorted(rules)])
        if queries := [(name, tag.sql) for name, tag in result.tags.items() if tag.provisional and tag.sql]:
            yield Heading("SQL")
            yield from (Code(sql_title(result, name, words), sql) for name, sql in queries)

    def _footer(self) -> Iterator[Block]:
        result, words = self._result, self._words
        if result.verdicts and (skipped := [name for name, tag in result.tags.items() if tag.state == "skipped"]):
            yield Paragraph(words("Not needed, so not fetched: {tags}", tags=words.join(skipped)), "quiet")
        if counts := [str(proposal.wrong_keys) for proposal in result.proposals]:
            text = "The model's grouping, wrong keys in each proposal: {counts}"
            yield Paragraph(words(text, counts=words.join(counts)), "quiet")
        if result.check.ok and result.draft:
            yield Paragraph(words("The checker confirms the set logic, not what the model wrote"), "warning")
        elif result.check.ok:
            yield Paragraph("✓ " + words("Confirmed by the independent checker"), "good")
        else:
            yield Paragraph("✗ " + words("Not confirmed by the independent checker"), "bad")
        if result.run:
            usage = {"queries": result.usage.queries, "calls": result.usage.model_calls}
            parts = [
                words("run {run}", run=result.run),
                words("version {version}", version=result.version),
                words(
                    "{queries} tag {queries:query|queries}, {calls} model {calls:call|calls}, {seconds} s",
                    **usage,
                    seconds=f"{result.usage.seconds:.2f}",
                ),
            ]
            if tokens := result.usage.input_tokens + result.usage.output_tokens:
                parts.append(words("{count:,} {count:token|tokens}", count=tokens))
            yield Paragraph(" · ".join(parts), "quiet")

    @property
    def _impact_header(self) -> str:
        return f"{self._words('Impact')} {self._result.impact_unit}".strip()

    def _grid(self, headers: list[str], rows: list[list[str]]) -> Iterator[Block]:
        shown = rows if self._full else rows[:_BRIEF_ROWS]
        yield Grid(headers, shown)
        yield from self._more(len(rows) - len(shown))

    def _more(self, count: int) -> Iterator[Block]:
        if count:
            yield Paragraph(self._words("… and {count} more", count=count) + " (--full)", "quiet")

    def _members(self, sure: list[str], unsure: list[str], brief: int) -> str:
        def listed(keys: list[str]) -> str:
            shown = keys if self._full else keys[:brief]
            more = [self._words("… and {count} more", count=len(keys) - len(shown))] if len(shown) < len(keys) else []
            return " ".join([", ".join(shown), *more])

        perhaps = self._words("perhaps {keys}", keys=listed(unsure)) if unsure else ""
        return "\n".join(filter(None, [listed(sure), perhaps]))


def _filter(name: str, values: list[str]) -> str:
    """An alert's run is filtered by every key that alerted."""
    return f"{name}={'|'.join(values[:8])}" + (f"|… ({len(values):,})" if values[8:] else "")


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.1f}".removesuffix(".0") if abs(value) >= 1 else f"{value:.3g}"


def lead_blocks(result: Result, *, full: bool = True) -> Iterator[Block]:
    if not result.leads:
        return
    words = Words(result.language)
    rows = []
    for lead in result.leads:
        keys = lead.keys if full else lead.keys[:_BRIEF_KEYS]
        more = [words("… and {count} more", count=len(lead.keys) - len(keys))] if keys != lead.keys else []
        rows.append([where_text(lead.where), " ".join([", ".join(keys), *more]), _grounds(lead, words)])
    yield Heading(words("Leads (not verdicts)"))
    yield Paragraph(
        words("Statistical hints for the keys left to a person. No rule or checker confirms them."), "quiet"
    )
    yield Grid([words("Lead"), result.key, words("Why")], rows)


def leads_of_key(result: Result, key: str) -> list[str]:
    words = Words(result.language)
    return [
        f"{words('Lead')}: {where_text(lead.where)} ({_grounds(lead, words)})"
        for lead in result.leads
        if key in lead.keys
    ]


def _grounds(lead: Lead, words: Words) -> str:
    if lead.kind == "shared":
        text = "{count} of the {left} left {count:has|have} it, against {healthy} of {total} healthy; p = {p:.2g}"
        return words(
            text,
            count=len(lead.keys),
            left=lead.left_total,
            healthy=lead.healthy,
            total=lead.healthy_total,
            p=lead.p_value,
        )
    return words(
        "{metric} {actual}, expected {expected}; {share:.0%} of the unexplained change",
        metric=lead.metric,
        actual=figure(lead.actual or 0, lead.ratio),
        expected=figure(lead.expected or 0, lead.ratio),
        share=lead.share,
    ).strip()
