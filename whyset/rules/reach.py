"""Which keys a tag must be fetched for: those that alert, or the related keys and groups that a rule asks about."""

from collections import defaultdict
from dataclasses import replace

from whyset.rules.facts import SKIPPED, Facts
from whyset.rules.network import Groups, Links
from whyset.rules.plan import (
    Expr,
    Hop,
    IsEmpty,
    KeyIn,
    Plan,
    Portion,
    Reference,
    Related,
    dimensions_read,
    expressions,
    tags_read,
    walk,
)
from whyset.rules.terms import Constant
from whyset.rules.truth import NONE, Keys

MAX_HOPS = 3

Path = tuple[Hop, ...]


class Reach:
    def __init__(self, plan: Plan) -> None:
        self._paths: defaultdict[str, set[Path]] = defaultdict(set)
        self.is_too_far = False
        pending: list[tuple[Expr, Path]] = [(expr, ()) for each in plan.statements for expr in expressions(each)]
        for name in (name for names in plan.culprits.values() for name in names):
            self._paths[name.partition(".")[0]].add(())
        followed: set[tuple[Reference, Path]] = set()
        while pending and not self.is_too_far:
            expr, path = pending.pop()
            for node in walk(expr, same_key=True):
                for name in (*tags_read(node), *dimensions_read(node)):
                    self._paths[name].add(path)
                if isinstance(node, Hop):
                    self.is_too_far |= len(path) == MAX_HOPS
                    pending.append((node.of, (*path, _way_of(node))))
                elif path and isinstance(node, IsEmpty):
                    pending.append((node.of, ()))
                elif path and isinstance(node, Reference) and (node, path) not in followed:
                    followed.add((node, path))
                    pending.append((plan.meanings[node], path))

    def maps_for(self, name: str) -> list[str]:
        """The relations and dimensions that `keys_for` needs."""
        return sorted({each for path in self._paths[name] for hop in path for each in dimensions_read(hop)})

    def is_about_the_key(self, name: str) -> bool:
        """No rule asks it of related keys or of groups."""
        return self._paths[name] <= {()}

    def keys_for(self, name: str, alerting: Keys, facts: Facts) -> Keys:
        def along(path: Path) -> Keys:
            keys = alerting
            for hop in path:
                maps = [facts.get(each, SKIPPED) for each in dimensions_read(hop)]
                keys = (Links(hop, maps[0], keys) if isinstance(hop, Related) else Groups(hop, maps, keys)).others
            return keys

        return alerting if self.is_about_the_key(name) else NONE.union(*map(along, self._paths[name]))


def _way_of(hop: Hop) -> Hop:
    """Without what it asks of the keys that it leads to."""
    if isinstance(hop, Related):
        return replace(hop, of=KeyIn(()), every=False)
    return Portion("count", KeyIn(()), hop.by, ">", Constant(0))
