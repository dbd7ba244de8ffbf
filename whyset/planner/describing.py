"""From a tag in words, or one whose SQL fails, to a tag with SQL that a model wrote."""

from collections.abc import Collection, Sequence
from itertools import product

from whyset.executor.asking import Asker
from whyset.executor.exploring import Explorer
from whyset.executor.shape import Wanted
from whyset.executor.thinking import Stuck
from whyset.executor.tools import ClickHouseTools
from whyset.executor.writing import SqlWriter
from whyset.llm.records import ModelStop
from whyset.planner.gathering import Gatherer
from whyset.planner.rows import Dimensions
from whyset.runbooks.model import Runbook, Tag


class TagWriter:
    """For one run or one question. Its tags share one look at the schema.

    async with Asker(journal) as asker:
        gatherer = Gatherer(runbook, window, tools, journal, masker=asker.masker)
        writer = TagWriter(runbook, gatherer, tools, asker)
        tag = await writer.write(Tag(name="Slow", description="The round trip is above 200 ms."))
        fact = await gatherer.tag(tag, None)
    """

    def __init__(self, runbook: Runbook, gatherer: Gatherer, tools: ClickHouseTools, asker: Asker) -> None:
        self._runbook = runbook
        self._gatherer = gatherer
        self._asker = asker
        self.explorer = Explorer(tools, asker.masker, asker.journal)

    async def write(
        self, tag: Tag, *, error: str = "", keys: Collection[str] = (), detail_words: Sequence[str] = ()
    ) -> Tag:
        """The tag with `sql` and `sql_by`. Raises ModelStop.

        `error` is what its present SQL fails with. `keys` are some real keys, for a runbook without dimensions.
        `detail_words` are what rules look for in its detail.
        """
        if not (tag.sql or tag.description.strip()):
            raise ModelStop("it has no description to write SQL from")
        first = tag.by or (self._runbook.key,)
        known, all_known = frozenset[tuple[str, ...]]((key,) for key in keys if not tag.by), False
        if not isinstance(dimensions := await self._gatherer.dimensions(*tag.by), Stuck):
            all_known = True
            known |= _combinations(dimensions, tag.by) if tag.by else {(key,) for key in dimensions.keys}
        wanted = Wanted(tag.name, tag.description, first, known, all_known, tuple(detail_words), tag.sql, error)
        written = await SqlWriter(wanted, self._asker, self.explorer, self._gatherer.execute).write()
        return tag.model_copy(update={"sql": written.sql, "sql_by": written.model})


def _combinations(dimensions: Dimensions, by: Sequence[str]) -> set[tuple[str, ...]]:
    columns = [dimensions.values(name) for name in by]
    return {each for key in dimensions.keys for each in product(*(values[key].split("\n") for values in columns))}
