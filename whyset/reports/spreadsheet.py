"""A result as CSV, a row a key."""

import csv
import io

from whyset.i18n import Words
from whyset.reports.diagnosis import evidence_text, leads_of_key, rule_text, sql_title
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
)


def to_csv(result: Result) -> str:
    say = Words(result.language)
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(_COLUMNS)
    for key, verdict in result.verdicts.items():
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
        )
        writer.writerow(map(_inert, cells))
    return output.getvalue()


def _inert(cell: str | float | None) -> str | float | None:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
