"""Random plans and facts. A seeded `random.Random` is far quicker than nested strategies."""

from whyset.rules.facts import Fact
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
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
    Rule,
    Stop,
)

TAGS = ("Main", "T1", "T1_2", "维护中", "不可用")
KEYS = ("a", "A", "b", "福建-1", 'q"x', "e")
CAUSES = ("one", "原因2", 'say "x"; (y)', "four")


def random_expr(random, references, depth=2):
    kind = random.choice("ttttrrrckdeAOMN" if depth else "ttttrrckd")
    if kind in "AOM":
        parts = tuple(random_expr(random, references, depth - 1) for _ in range(random.randint(2, 3)))
        return {"A": AllOf, "O": AnyOf, "M": Minus}[kind](parts)
    if kind in "eN":
        return {"e": IsEmpty, "N": Not}[kind](random_expr(random, references, depth - 1))
    if kind == "c":
        return Contains(random.choice(TAGS), random.choice(["in", "out", "出向"]))
    if kind == "k":
        return KeyIn(tuple(random.sample(KEYS, random.randint(0, 3))))
    if kind == "d":
        return DimensionIn("isp", tuple(random.sample(["移动", "电信"], random.randint(1, 2))))
    return random.choice(references) if kind == "r" and references else InTag(random.choice(TAGS))


def random_plan(random):
    references, steps, first_match = [], [], set()
    has_rules = False
    for step in ["A", "A.5", "第二步", "Step 4"][: random.randint(1, 4)]:
        statements = []
        if random.random() < 0.7:
            statements.append(Definition(step, f"set{len(steps)}", random_expr(random, references)))
            references.append(InSet(statements[0].name))
        if random.random() < 0.15:
            statements.append(Stop(step, IsEmpty(random_expr(random, references, 1)), "stopped"))
        for _ in range(random.randint(1, 3)):
            scope = random_expr(random, references, 1) if random.random() < 0.6 else InTag("Main")
            when = random_expr(random, references) if random.random() < 0.75 else None
            otherwise = has_rules and when is None and random.random() < 0.5
            statements.append(Rule(step, scope, when, random.choice(CAUSES), otherwise))
            has_rules = True
        if random.random() < 0.3:
            first_match.add(step)
        references.append(Assigned(step))
        steps.append(statements)
    # Only stops and `otherwise` depend on the order of steps.
    if not any(isinstance(each, Stop) or getattr(each, "otherwise", False) for step in steps for each in step):
        random.shuffle(steps)
    return Plan("Main", "pop", tuple(each for step in steps for each in step), frozenset(first_match))


def random_facts(random):
    def rows(share):
        return {key: random.choice(["", "in", "out", "in out", "出向"]) for key in KEYS if random.random() < share}

    facts = {tag: Fact("fetched", rows(random.choice([0, 0.3, 0.6]))) for tag in TAGS}
    isp = {key: random.choice(["移动", "电信", "电信\n移动", "联通"]) for key in KEYS}
    return facts | {"Main": Fact("fetched", rows(0.8)), "isp": Fact("fetched", isp)}


def with_gaps(random, facts):
    """The same facts with some tags unknown, and some known for a few keys only, and some details in doubt."""
    partial = dict(facts)
    for name in (*TAGS[1:], "isp"):
        luck = random.random()
        if luck < 0.25:
            partial[name] = Fact.unknown("failed")
        elif luck < 0.35:
            covered = frozenset(random.sample(KEYS, 3))
            rows = {key: detail for key, detail in facts[name].rows.items() if key in covered}
            partial[name] = Fact("fetched", rows, covered)
        elif luck < 0.55:
            doubtful = frozenset(key for key in facts[name].rows if random.random() < 0.5)
            blurred = {key: f"{facts[name].rows[key]}\n联通" if name == "isp" else "" for key in doubtful}
            partial[name] = Fact("fetched", facts[name].rows | blurred, doubtful=doubtful)
    return partial
