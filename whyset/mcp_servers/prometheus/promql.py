"""Reads PromQL for its selectors, and narrows it by adding matchers. All else stays as its author wrote it."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import re2
from lark import Lark, Token, Tree
from lark.exceptions import LarkError

Node = Tree[Token]

_AGGREGATES = re.compile(r"sum|min|max|avg|group|stddev|stdvar|count|quantile|topk|bottomk")
# Each series that these give comes from those with the same labels. A function that is not here is never narrowed.
_BY_SERIES = re.compile(
    r"(avg|min|max|sum|count|quantile|stddev|stdvar|last|present|mad)_over_time|i?rate|i?delta|increase|deriv|changes"
    r"|resets|predict_linear|abs|ceil|floor|round|exp|ln|log2|log10|sqrt|sgn|clamp(_min|_max)?|timestamp|sort(_desc)?"
    r"|histogram_(quantile|count|sum|avg|fraction)|label_(replace|join)"
)
_OF_COUNTERS = ("rate", "irate", "increase")
_OF_TWO_SAMPLES = (*_OF_COUNTERS, "delta", "idelta", "deriv", "predict_linear")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_536_000, "": 1}


@dataclass(frozen=True)
class Use:
    """What the query does with a part of itself."""

    filters: frozenset[str]
    """Labels on which the part can be filtered, with the same outcome for the values that are kept."""
    rewritten: frozenset[str] = frozenset()
    offset: float = 0
    span: float = 0
    function: str = ""
    """The nearest one round it."""
    reads_values: bool = False
    """If not, it asks only which series there are."""
    asks_for_absence: bool = False

    @property
    def is_counter(self) -> bool:
        return self.function in _OF_COUNTERS

    @property
    def samples_needed(self) -> int:
        return 2 if self.function in _OF_TWO_SAMPLES else 1


@dataclass(frozen=True)
class Selector:
    name: str
    matchers: tuple[tuple[str, str, str], ...]
    """Each as label, operator and the value in its quotes."""
    use: Use
    place: tuple[int, int]

    def text(self, only: Mapping[str, Collection[str]] | None = None) -> str:
        matchers = [*map("".join, self.matchers), *(one_of(*each) for each in (only or {}).items())]
        return f"{self.name}{{{','.join(matchers)}}}" if matchers else self.name

    def allows(self, labels: Mapping[str, str]) -> bool:
        """Whether a series with these labels, and any others, could fit."""
        return all(_fits(labels[label], *test) for label, *test in self.matchers if label in labels)


def _fits(value: str, operator: str, quoted: str) -> bool:
    written = quoted[1:-1] if quoted[0] == "`" else re.sub(r"\\([\\'\"])", r"\1", quoted[1:-1])
    is_match = is_pattern(written) and bool(re2.fullmatch(written, value)) if "~" in operator else value == written
    return is_match != operator.startswith("!")


def is_pattern(text: str) -> bool:
    """Whether Prometheus would take it after `=~`."""
    options = re2.Options()
    options.log_errors = False
    try:
        return bool(re2.compile(text, options))
    except re2.error:
        return False


def one_of(label: str, values: Collection[str]) -> str:
    return f"{label}=~{json.dumps(any_of(values), ensure_ascii=False)}"


def any_of(values: Collection[str]) -> str:
    """As RE2. Prometheus looks such a list up in its index, as long as only the special characters are escaped."""
    return "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", each) for each in sorted(values))


def narrowed(query: str, only: Mapping[str, Collection[str]]) -> str:
    """It gives the same series for these values of these labels. Any others that it gives may be wrong."""
    for selector in reversed(selectors_of(query, frozenset(only)) or ()):
        if selector.use.filters:
            first, last = selector.place
            query = query[:first] + selector.text({each: only[each] for each in selector.use.filters}) + query[last:]
    return query


@lru_cache(maxsize=1024)
def selectors_of(query: str, labels: frozenset[str]) -> tuple[Selector, ...] | None:
    """In the order of the text. None if it can't be read, as for another product's dialect."""
    try:
        return tuple(_selectors(tree, Use(labels))) if (tree := _parsed(query)) else None
    except RecursionError:
        return None


def labels_kept(query: str) -> list[str] | None:
    """The only labels that its series can have. None where the text doesn't tell."""
    node = _parsed(query)
    while node and node.data != "selector":
        parts = [each for each in _operands(node) if each.data not in ("number", "text")]
        if node.data == "call" and _AGGREGATES.fullmatch(name := _token(node, "NAME").lower()):
            grouping = _child(node, "grouping")
            if name.endswith("k") or (grouping and _token(grouping, "BY").lower() == "without"):
                return None
            return [each for each in _labels(grouping) if each != "le"] if grouping else []
        if _child(node, "matching") or (node.data == "call" and _token(node, "NAME").startswith("label_")):
            return None
        node = parts[0] if parts else None
    return None


def kept_apart(query: str, label: str) -> str | None:
    """With the label added to each aggregate, for a query about one of its values. None if that might not do."""
    selectors, tree = selectors_of(query, frozenset()), _parsed(query)
    if not (tree and selectors) or any(label not in (each[0] for each in own.matchers) for own in selectors):
        return None
    edits = []
    for call in tree.find_data("call"):
        if _AGGREGATES.fullmatch(_token(call, "NAME").lower()):
            if not (grouping := _child(call, "grouping")):
                edits.append((call.meta.end_pos, f" by ({label})"))
            elif _token(grouping, "BY").lower() == "by" and label not in _labels(grouping):
                edits.append((query.index("(", grouping.meta.start_pos) + 1, label + ", " * bool(_labels(grouping))))
    for place, text in sorted(edits, reverse=True):
        query = query[:place] + text + query[place:]
    is_apart = all(each.use.filters for each in selectors_of(query, frozenset({label})) or ())
    return query if is_apart else None


@dataclass(frozen=True)
class Comparison:
    measured: str
    operator: str
    bound: str
    """A number or a variable."""
    place: int
    """Where the bound begins."""


def last_comparison(query: str) -> Comparison | None:
    """Of a query that ends by testing whether something is above or below a bound."""
    tree = _parsed(query)
    if not (tree and tree.data == "binary" and (operator := _token(tree, "COMPARE"))[:1] in ("<", ">")):
        return None
    measured, bound = _operands(tree)
    if bound.data != "number":
        return None
    text = query[measured.meta.start_pos : measured.meta.end_pos]
    return Comparison(text, operator, _token(bound, "NUMBER"), bound.meta.start_pos)


def _selectors(node: Node, use: Use) -> Iterator[Selector]:
    parts = _operands(node)
    uses = [use] * len(parts)
    match node.data:
        case "selector":
            found = (tuple(map(str, each.children)) for each in node.find_data("matcher"))
            matchers = tuple((label, operator, value) for label, operator, value in found)
            yield Selector(_token(node, "NAME"), matchers, use, (node.meta.start_pos, node.meta.end_pos))
        case "ranged" if ":" in _token(node, "RANGE"):
            uses = [replace(use, function="")]
        case "ranged":
            uses = [replace(use, span=_seconds(_token(node, "RANGE")))]
        case "shifted":
            sign = -1 if _token(node, "SIGN") == "-" else 1
            uses = [replace(use, offset=use.offset + sign * _seconds(_token(node, "NUMBER")))]
        case "call":
            uses = _of_arguments(node, parts, use)
        case "binary":
            uses = _of_sides(node, use)
    for part, own in zip(parts, uses, strict=True):
        yield from _selectors(part, own)


def _of_arguments(call: Node, arguments: list[Node], use: Use) -> list[Use]:
    name, grouping = _token(call, "NAME").lower(), _child(call, "grouping")
    kept = use.filters if _BY_SERIES.fullmatch(name) else frozenset()
    if grouping and _AGGREGATES.fullmatch(name):
        named = _labels(grouping)
        kept = use.filters.intersection(named) if _token(grouping, "BY").lower() == "by" else use.filters - {*named}
    written = {_token(each, "STRING")[1:-1] for each in arguments[1:2] if name.startswith("label_")}
    own = replace(
        use,
        filters=kept - written - ({"le"} if name.startswith("histogram_") else set()),
        rewritten=use.rewritten | written,
        function=name,
        reads_values=name not in ("count", "group", "count_over_time", "present_over_time")
        and (use.reads_values or not name.startswith(("label_", "last_"))),
        asks_for_absence=use.asks_for_absence or name.startswith("absent"),
    )
    return [own] * len(arguments)


def _of_sides(node: Node, use: Use) -> list[Use]:
    matched = left = right = use.filters
    if matching := _child(node, "matching"):
        on, *copied = ([str(name) for name in each.children] for each in matching.find_data("labels"))
        matched = use.filters.intersection(on) if _token(matching, "ON").lower() == "on" else use.filters - {*on}
        from_one = use.filters.intersection(copied[0] if copied else ())
        many, one = matched | (use.filters - from_one), matched | from_one
        side = _token(matching, "SIDE").lower()
        left, right = {"group_left": (many, one), "group_right": (one, many)}.get(side, (matched, matched))
    if _token(node, "AND"):
        return [use, replace(use, filters=matched, reads_values=False)]
    reads_values = use.reads_values or not _token(node, "OR")
    return [replace(use, filters=each, reads_values=reads_values) for each in (left, right)]


def _operands(node: Node) -> list[Node]:
    return [
        each
        for each in node.children
        if isinstance(each, Tree) and each.data not in ("matchers", "grouping", "matching")
    ]


def _child(node: Node, kind: str) -> Node | None:
    return next((each for each in node.children if isinstance(each, Tree) and each.data == kind), None)


def _token(node: Node, kind: str) -> str:
    return next((str(each) for each in node.children if isinstance(each, Token) and each.type == kind), "")


def _labels(grouping: Node) -> list[str]:
    return [str(name) for each in grouping.find_data("labels") for name in each.children]


def _seconds(duration: str) -> float:
    return sum(float(count) * _SECONDS[unit] for count, unit in re.findall(r"(\d+(?:\.\d+)?)(ms|[smhdwy]|)", duration))


def _parsed(query: str) -> Node | None:
    try:
        return _parser().parse(query)
    except LarkError:
        return None


@cache
def _parser() -> Lark:
    return Lark.open(str(Path(__file__).with_suffix(".lark")), parser="lalr", propagate_positions=True)
