"""A Prometheus rules file as tags: one for each alert, with its threshold as a parameter."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from whyset.authoring.imports.catalogue import Catalogue, ImportedTag, UnfitError, chosen_key
from whyset.mcp_servers.prometheus.promql import labels_kept, last_comparison, selectors_of
from whyset.runbooks.non_sql import query_of


def rules_in(documents: Sequence[object]) -> list[dict[str, Any]]:
    """Also those of the Prometheus operator's PrometheusRule objects."""

    def groups(document: Any) -> Iterator[Any]:
        if isinstance(document, dict):
            yield from _listed(document.get("groups"))
            for inner in (document.get("spec"), *_listed(document.get("items"))):
                yield from groups(inner)

    found = (group for document in documents for group in groups(document) if isinstance(group, dict))
    return [rule for group in found for rule in _listed(group.get("rules")) if isinstance(rule, dict)]


def import_rules(rules: Sequence[dict[str, Any]], key: str | None) -> Catalogue:
    alerts = [rule for rule in rules if rule.get("alert")]
    # A rule that keeps all labels names those that matter in its annotations.
    groupings = (labels_kept(str(each.get("expr"))) or re.findall(r"\$labels\.(\w+)", str(each)) for each in alerts)
    catalogue = Catalogue(chosen_key(key, groupings))
    for rule in rules:
        if not rule.get("alert"):
            catalogue.leave_out(str(rule.get("record")), "It records a metric, which a tag can read by that name.")
            continue
        try:
            catalogue.add(_tag(rule, catalogue))
        except UnfitError as reason:
            catalogue.leave_out(str(rule["alert"]), reason)
    return catalogue


def require_key(promql: str, key: str) -> None:
    """Raises UnfitError."""
    if (selectors := selectors_of(promql, frozenset())) is None:
        raise UnfitError("It can't be read as PromQL.")
    if all(each.use.asks_for_absence for each in selectors):
        raise UnfitError("It is not about any series that exist. whyset looks for missing data by itself.")
    if (kept := labels_kept(promql)) is not None and key not in kept:
        raise UnfitError(
            f"It gives one value for {'each ' + ', '.join(kept) if kept else 'everything'}, not for each {key}."
        )


def _tag(rule: dict[str, Any], catalogue: Catalogue) -> ImportedTag:
    require_key(promql := str(rule.get("expr") or "").strip(), catalogue.key)
    annotations, alert = _mapped(rule.get("annotations")), str(rule["alert"])
    words = str(annotations.get("summary") or annotations.get("description") or alert)
    words = re.sub(r"(?s)\{\{.*?\}\}", "…", re.sub(r"\{\{\s*\$labels\.(\w+)\s*\}\}", r"\1", words))
    words = re.sub(r"(?i)\b(\w+) \1\b", r"\1", re.sub(r"\s*\((\w+) \1\)", "", words))
    tag = ImportedTag(catalogue.new_name(alert, str(_mapped(rule.get("labels")).get("severity", ""))), alert, words, "")
    if (test := last_comparison(promql)) and re.fullmatch(r"\d+(\.\d+)?([eE][-+]?\d+)?", test.bound):
        tag.params[tag.limit_name] = test.bound
        promql = f"{promql[: test.place]}${tag.limit_name}{promql[test.place + len(test.bound) :]}"
    try:
        tag.query = query_of({"promql": promql, "for": rule.get("for") or None}).text
    except ValueError as error:
        raise UnfitError(error) from None
    return tag


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapped(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
