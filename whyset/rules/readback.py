"""Says in plain words what a statement does, so that a person can approve it without knowing the notation."""

from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Contains,
    Definition,
    DimensionIn,
    Exclusion,
    Expr,
    InSet,
    InTag,
    IsEmpty,
    KeyIn,
    Minus,
    Not,
    Plan,
    Rule,
    Statement,
    Stop,
)
from whyset.rules.printer import print_set

# Each phrase in English and Chinese. A test has a second pair, for when it is negated.
_TESTS = {
    "in": (("it is in {}", "属于 {}"), ("it is not in {}", "不属于 {}")),
    "key": (("it is {}", "是 {}"), ("it is not {}", "不是 {}")),
    "assigned": (("step {} gave it a cause", "步骤 {} 已给出原因"), ("step {} gave it no cause", "步骤 {} 未给出原因")),
    "contains": (
        ("its detail in {} contains “{}”", "在 {} 中的详情包含“{}”"),
        ("its detail in {} does not contain “{}”", "在 {} 中的详情不包含“{}”"),
    ),
    "dimension": (("its {} is {}", "{} 是 {}"), ("its {} is not {}", "{} 不是 {}")),
    "empty": (("{} is empty", "{} 为空"), ("{} is not empty", "{} 不为空")),
}
_PHRASES = {
    "and": (" and ", "，且"),
    "or": (" or ", "，或"),
    "one of": (" or ", " 或 "),
    "rule": ("An alerting {} gets “{}” if {}.", "告警的 {0} 若{2}，原因为“{1}”。"),
    "always": ("Every alerting {} gets “{}”.", "每个告警的 {} 原因都为“{}”。"),
    "first in step": ("no earlier rule of step {} applies", "未命中步骤 {} 中更早的规则"),
    "first of all": ("no earlier rule applies", "未命中任何更早的规则"),
    "set": ("An alerting {} is in {} if {}.", "告警的 {0} 若{2}，则属于 {1}。"),
    "stop": ("If {}, report “{}” and apply no later rule.", "若 {}，输出“{}”，不再执行后面的规则。"),
    "exclusion": (
        "The check fails if step {} gives a cause to a {} when {}.",
        "若步骤 {} 给某个 {} 定了原因，而它{}，则校验失败。",
    ),
}


class ReadBack:
    def __init__(self, plan: Plan, language: str) -> None:
        self._plan = plan
        self._language = int(language == "zh")

    def statement(self, statement: Statement) -> str:
        key = self._plan.key
        match statement:
            case Definition():
                return self._say("set", key, statement.name, self._test(statement.of))
            case Stop():
                return self._say("stop", self._test(statement.when), statement.message)
            case Exclusion():
                return self._say("exclusion", " / ".join(statement.steps), key, self._test(statement.keys))
            case Rule():
                return self._rule(statement)

    def _rule(self, rule: Rule) -> str:
        plan = self._plan
        parts = [part for part in (rule.scope, rule.when) if part and part != InTag(plan.main)]
        opens_step = next(each for each in plan.rules if each.step == rule.step) is rule
        precedence = []
        if rule.otherwise and opens_step:
            precedence = [self._say("first of all")]
        elif not opens_step and (rule.otherwise or rule.step in plan.first_match):
            precedence = [self._say("first in step", rule.step)]
        is_one_of_several = len(parts) + len(precedence) > 1
        tests = [self._test(part, inside="and" if is_one_of_several else None) for part in parts] + precedence
        if not tests:
            return self._say("always", plan.key, rule.cause)
        return self._say("rule", plan.key, rule.cause, self._say("and").join(tests))

    def _test(self, expr: Expr, negated: bool = False, inside: str | None = None) -> str:
        match expr:
            case Not(of):
                return self._test(of, not negated, inside)
            case Minus((base, *removed)):
                return self._test(AllOf((base, *map(Not, removed))), negated, inside)
            case AllOf(parts) | AnyOf(parts):
                join = "and" if isinstance(expr, AllOf) != negated else "or"
                said = [part for part in parts if part != InTag(self._plan.main) or isinstance(expr, AnyOf)] or parts
                text = self._say(join).join(self._test(part, negated, join) for part in said)
                return f"({text})" if inside not in (None, join) and len(said) > 1 else text
        kind, *values = self._atom(expr)
        return _TESTS[kind][negated][self._language].format(*values)

    def _atom(self, expr: Expr) -> tuple[str, ...]:
        match expr:
            case InTag(name) | InSet(name):
                return "in", name
            case Assigned(step):
                return "assigned", step
            case Contains(tag, word):
                return "contains", tag, word
            case KeyIn(keys):
                return "key", self._say("one of").join(keys) or "∅"
            case DimensionIn(dimension, values):
                return "dimension", dimension, self._say("one of").join(values) or "∅"
            case IsEmpty(of):
                return "empty", print_set(of, self._plan.key)
        raise AssertionError(f"{expr} can't stand in a plan")

    def _say(self, phrase: str, *values: str) -> str:
        return _PHRASES[phrase][self._language].format(*values)
