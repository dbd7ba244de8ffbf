"""The SQL that a model writes during runs, kept as draft versions for a person to review."""

from collections.abc import Iterator

from whyset.rules.facts import Facts
from whyset.runbooks.model import Runbook, Tag
from whyset.versions.format import load_version
from whyset.versions.lineage import VersionState
from whyset.versions.releases import Releases


class Drafts:
    """Those that start from one version. A second look at an incident finds them here, and so adds none."""

    def __init__(self, releases: Releases, runbook: Runbook) -> None:
        self._releases = releases
        self._runbook = runbook

    def offer(self, facts: Facts) -> str | None:
        """Keep the SQL that a model wrote for these facts, if it wrote any, and return the draft's version."""
        drafted = self._runbook
        for name, fact in facts.items():
            if fact.sql and fact.sql_by:
                drafted = drafted.with_sql(name, fact.sql, fact.sql_by)
        return None if drafted is self._runbook else self._releases.offer(drafted, based_on=self._runbook.version)

    def waiting(self, tag: Tag) -> Tag | None:
        return next((each for each in self._written(tag.name, "draft") if each.sql != tag.sql), None)

    def is_rejected(self, written: Tag) -> bool:
        return any(each.sql == written.sql for each in self._written(written.name, "rejected"))

    def _written(self, name: str, state: VersionState) -> Iterator[Tag]:
        """Newest first."""
        lineage = self._releases.lineage(self._runbook.full_name)
        for act in reversed(lineage.acts):
            if (act.kind, act.based_on) == ("draft", self._runbook.version) and lineage.state_of(act.version) == state:
                tags = load_version(self._releases.store, act.version).runbook.tags
                yield from (each for each in tags if each.name == name and each.sql_by)
