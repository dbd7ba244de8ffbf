"""A result as CSV, a row a key."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from whyset.common.text import printable
from whyset.i18n import Words
from whyset.reports.diagnosis import corrected, evidence_text, rule_text, sql_title
from whyset.reports.leads import leads_of_key
from whyset.reports.slices import where_text
from whyset.rules.keys import split
from whyset.rules.result import Result

_COLUMNS = (
    "key",
    "causes",
    "possible",
    "unknown",
    "unexplained",
    "impact",
    "owners",
    "actions",
    "rules",
    "evidence",
    "sql",
    "provisional",
    "review",
    "leads",
    "status",
    "message",
    "culprits",
    "correction",
    "start",
    "end",
)
# Where the separator is a semicolon or a tab, a cell starts after each of those too, quoted or not.
_FORMULA = re.compile(r"""(\A|[;\t\n])(?=[\s"]*[-=+@＝＋－＠])""")


def to_csv(result: Result) -> str:
    say = Words(result.language)
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow([*_COLUMNS, *result.key_parts])
    spans: defaultdict[str, dict[tuple[datetime, datetime], None]] = defaultdict(dict)
    for incident in result.incidents:
        for key in incident.keys:
            spans[key] |= {(incident.start, incident.end): None} if incident.start and incident.end else {}
    for key, verdict in result.verdicts.items():
        times = [[each[side].isoformat() for each in sorted(spans[key])] for side in (0, 1)]
        groups = [result.causes[cause] for cause in verdict.causes]
        tags = dict.fromkeys(tag for evidence in verdict.evidence for tag in evidence.rows)
        cells = (
            key,
            say.join(verdict.causes),
            say.join(verdict.possible),
            say.join(verdict.unknown),
            str(verdict.unexplained).lower(),
            verdict.impact,
            say.join(list(dict.fromkeys(group.owner for group in groups if group.owner))),
            "\n".join(group.action for group in groups if group.action),
            "\n".join(f"{evidence.line}: {rule_text(evidence, say)}" for evidence in verdict.evidence),
            "\n".join(evidence_text(evidence, say) for evidence in verdict.evidence),
            "\n".join(f"/* {sql_title(result, tag, say)} */ {sql}" for tag in tags if (sql := result.tags[tag].sql)),
            str(verdict.provisional).lower(),
            f"whyset review {result.draft_version}" if verdict.provisional and result.draft_version else "",
            "\n".join(leads_of_key(result, key)),
            result.status,
            result.no_data.get(key, ""),
            "\n".join(dict.fromkeys(where_text(each.culprit) for each in verdict.evidence if each.culprit)),
            corrected(verdict, say),
            *map("\n".join, times),
            *(verdict.parts or {}).values(),
        )
        writer.writerow(map(_inert, cells))
    for key, message in _doubts(result, say):
        row = dict.fromkeys(_COLUMNS, "") | {"key": key, "status": result.status, "message": message}
        parts = split(key, len(result.key_parts)) if result.key_parts else []
        writer.writerow(map(_inert, [*row.values(), *parts]))
    return output.getvalue()


def to_excel_csv(result: Result) -> str:
    """Without a BOM, Excel reads a file in the system's own encoding."""
    return "\ufeff" + to_csv(result)


def _doubts(result: Result, say: Words) -> Iterator[tuple[str, str]]:
    """With no rows at all, the file says that all is normal."""
    yield from (
        (key, say("No data: {gap}", gap=gap)) for key, gap in result.no_data.items() if key not in result.verdicts
    )
    yield from ((key, say("Alerted, but not found in the data")) for key in result.not_reproduced)
    gaps = result.search.gaps if result.search else ()
    yield from (("", f"{gap.start.isoformat()} → {gap.end.isoformat()}: {gap.reason}") for gap in gaps if not gap.keys)
    if result.status == "failed" or (result.status == "partial" and result.message and not result.not_reproduced):
        yield "", result.message


def _inert(cell: str | float | None) -> str | float | None:
    """A spreadsheet would run text that starts like a formula."""
    return _FORMULA.sub(r"\1'", printable(cell)) if isinstance(cell, str) else cell
