"""Random plans and facts. A seeded `random.Random` is far quicker than nested strategies."""

from dataclasses import replace
from random import Random

from whyset.rules.facts import Fact
from whyset.rules.plan import (
    AnyOf,
    Assigned,
    Compare,
    Contains,
    Definition,
    DimensionIn,
    InSet,
    InTag,
    IsEmpty,
    KeyIn,
    Minus,
    Not,
    Plan,
    Portion,
    Quorum,
    Related,
    Rule,
    Stop,
    Within,
    all_of,
)
from whyset.rules.terms import Aggregate, Arithmetic, Constant, Field, Param, RowCount

TAGS = ("Main", "T1", "T1_2", "维护中", "不可用")
KEYS = ("a", "A", "b", "福建-1", 'q"x', "e")
MEASURED = TAGS[:2] + TAGS[3:4]
FIELDS = {"x": "number", "y": "number", "at": "time", "way": "text"}
PARAMS = {"limit": Constant(2), "lead": Constant(90, "s")}
OPERATORS = ["<", "<=", ">", ">=", "=", "!="]
CAUSES = ("one", "原因2", 'say "x"; (y)', "four")


def random_expr(random, references, depth=2):
    if getattr(random, "measures", False) and random.random() < 0.5:
        return random_measure(random, references, depth)
    kind = random.choice("ttttrrrckdeAOMN" if depth else "ttttrrckd")
    if kind in "AOM":
        parts = tuple(random_expr(random, references, depth - 1) for _ in range(random.randint(2, 3)))
        return {"A": all_of, "O": AnyOf, "M": Minus}[kind](parts)
    if kind in "eN":
        kind = "N" if getattr(random, "measures", False) else kind
        return {"e": IsEmpty, "N": Not}[kind](random_expr(random, references, depth - 1))
    if kind == "c":
        return Contains(random.choice(TAGS), random.choice(["in", "out", "出向"]))
    if kind == "k":
        return KeyIn(tuple(random.sample(KEYS, random.randint(0, 3))))
    if kind == "d":
        return DimensionIn("isp", tuple(random.sample(["移动", "电信"], random.randint(1, 2))))
    return random.choice(references) if kind == "r" and references else InTag(random.choice(TAGS))


def random_term(random, depth=1):
    kind, tag = random.choice("ffffkkpgnaa" if depth else "fffkp"), random.choice(MEASURED)
    if kind == "a":
        left, right = random_term(random, 0), random_term(random, depth - 1)
        return Arithmetic(random.choice("+-*" if right == Constant(0) else "+-*/"), left, right)
    field = Field(tag, random.choice("xy"))
    return {
        "f": field,
        "k": random.choice([Constant(0), Constant(2), Constant(0.7), Constant(-1), Constant(0.3, "%")]),
        "p": Param("limit"),
        "g": Aggregate(random.choice(["max", "min", "sum", "avg"]), field),
        "n": RowCount(tag),
    }[kind]


def random_row_test(random):
    one, other = random.choice(MEASURED), random.choice(MEASURED)
    kind = random.choice("nnnppwwt")
    if kind == "w":
        span = random.choice([Constant(60, "s"), Constant(0, "s"), Param("lead")])
        return Within(Field(one, "at"), span, random.choice(["before", "after", "of"]), Field(other, "at"))
    if kind == "t":
        return Compare(random.choice(["=", "!=", "contains", "lacks"]), Field(one, "way"), Constant("out"))
    sides = (Field(one, "x"), Field(other, "y")) if kind == "p" else (random_term(random), random_term(random))
    return Compare(random.choice(OPERATORS), *sides)


def random_measure(random, references, depth):
    kind = random.choice("rrssqhhpp" if depth else "rrs")
    if kind in "rs":
        return random_row_test(random) if kind == "r" else all_of((random_row_test(random), random_row_test(random)))
    if kind == "q":
        parts = tuple(random_expr(random, references, depth - 1) for _ in range(random.randint(2, 3)))
        return Quorum(
            random.choice([">=", "<=", "="]), random.choice([*map(Constant, range(3)), Param("limit")]), parts
        )
    of = random_expr(random, references, depth - 1)
    if kind == "h":
        return Related("parent", of, random.random() < 0.4, random.random() < 0.5)
    by = random.choice([("isp",), ("province",), ("isp", "province"), ("parent",)])
    measure, bound = random.choice([("share", Constant(0.5, "%")), ("count", Constant(1)), ("count", Param("limit"))])
    return Portion(measure, of, by, random.choice(OPERATORS), bound)


def measuring(seed):
    """A source of plans that test numbers, times and other keys too."""
    random = Random(seed)
    random.measures = True
    return random


def random_plan(random):
    references, steps, first_match = [], [], set()
    has_rules = False
    for step in ["A", "A.5", "第二步", "Step 4"][: random.randint(1, 4)]:
        statements = []
        if random.random() < 0.7:
            statements.append(Definition(step, f"set{len(steps)}", random_expr(random, references)))
            references.append(InSet(statements[0].name))
        if random.random() < 0.15 and not getattr(random, "measures", False):
            statements.append(Stop(step, IsEmpty(random_expr(random, references, 1)), "stopped"))
        for _ in range(random.randint(1, 3)):
            scope = random_expr(random, references, 1) if random.random() < 0.6 else InTag("Main")
            when = random_expr(random, references) if random.random() < 0.75 else None
            otherwise = has_rules and random.random() < (0.5 if when is None else 0.1)
            statements.append(Rule(step, scope, when, random.choice(CAUSES), otherwise))
            has_rules = True
        if random.random() < 0.3:
            first_match.add(step)
        references.append(Assigned(step))
        steps.append(statements)
    # Only stops and `otherwise` depend on the order of steps.
    if not any(isinstance(each, Stop) or getattr(each, "otherwise", False) for step in steps for each in step):
        random.shuffle(steps)
    return Plan("Main", "pop", tuple(each for step in steps for each in step), frozenset(first_match), PARAMS)


def random_facts(random):
    def rows(share):
        return {key: random.choice(["", "in", "out", "in out", "出向"]) for key in KEYS if random.random() < share}

    facts = {tag: Fact("fetched", rows(random.choice([0, 0.3, 0.6]))) for tag in TAGS}
    isp = {key: random.choice(["移动", "电信", "电信\n移动", "联通"]) for key in KEYS}
    facts |= {"Main": Fact("fetched", rows(0.8)), "isp": Fact("fetched", isp, is_whole=True)}
    if not getattr(random, "measures", False):
        return facts

    def record():
        return [
            *random.choices([0, 1, 2, 0.7, 2.1, 3], k=2),
            30 * random.randint(0, 9),
            random.choice(["out", "in out"]),
        ]

    for tag in MEASURED:
        records = {key: [record() for _ in range(random.choice([1, 1, 2, 3, 6]))] for key in facts[tag].rows}
        facts[tag] = replace(facts[tag], fields=FIELDS, records=records)
    parents = {key: "\n".join(random.sample(KEYS, random.choice([1, 1, 2]))) for key in random.sample(KEYS, 4)}
    provinces = {key: random.choice(["福建", "广东"]) for key in KEYS}
    return facts | {
        "parent": Fact("fetched", parents, is_whole=True),
        "province": Fact("fetched", provinces, is_whole=True),
    }


def with_gaps(random, facts):
    """The same facts with some tags unknown, and some known for a few keys only, and some details in doubt."""
    partial = dict(facts)
    for name in (*TAGS[1:], "isp"):
        luck = random.random()
        if luck < 0.25:
            partial[name] = Fact.unknown("failed")
        elif luck < 0.35:
            covered = frozenset(random.sample(KEYS, 3))
            partial[name] = replace(facts[name] if name == "isp" else facts[name].only(covered), covered=covered)
        elif luck < 0.55:
            doubtful = frozenset(key for key in facts[name].rows if random.random() < 0.5)
            blurred = {key: f"{facts[name].rows[key]}\n联通" if name == "isp" else "" for key in doubtful}
            partial[name] = replace(facts[name], rows=facts[name].rows | blurred, doubtful=doubtful)
    for name, fact in partial.items():
        if fact.records and random.random() < 0.5:
            holed = {
                key: [[None if random.random() < 0.15 else cell for cell in row] for row in rows]
                for key, rows in fact.records.items()
            }
            partial[name] = replace(fact, records=holed)
    if "parent" in facts and (luck := random.random()) < 0.3:
        known = frozenset(random.sample(KEYS, 4))
        partial["parent"] = Fact.unknown("failed") if luck < 0.1 else replace(facts["parent"], covered=known)
    return partial
