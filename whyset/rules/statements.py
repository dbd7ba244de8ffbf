"""Turns lines of rules into the statements of a plan: which step each is in, and which keys a rule is for."""

import re
from dataclasses import replace
from itertools import count, islice

from lark import Token, Tree

from whyset.common.text import fold
from whyset.rules.expressions import Expressions
from whyset.rules.free_text import check_label, check_plain_cause, check_unquoted_cause, hints_at_leftovers, is_phrase
from whyset.rules.lines import Line
from whyset.rules.mentions import conditions_in_causes
from whyset.rules.names import Names
from whyset.rules.place import Place, at
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Assigned,
    Definition,
    Exclusion,
    Expr,
    InSet,
    InTag,
    IsEmpty,
    Minus,
    Not,
    Plan,
    Rule,
    Statement,
    Stop,
    assigned_name,
    walk,
)
from whyset.rules.problems import NotationError, Problem, say
from whyset.rules.scanner import step_name
from whyset.rules.values import subtrees, tokens

MAX_ERRORS = 100

_NOUN_OF_HEADING = re.compile(r"的\s*(\w+)|^for\s+(?:the\s+)?(?!those\b|the\b)(\w+)", re.IGNORECASE)
_AROUND_A_NOUN = re.compile(r"^的?(每一?个|所有|全部)的?|[\s:]")
_STEP_SEPARATOR = re.compile(r"\s*[/,、]\s*(?:and\s|or\s)?|\s+(?:and|or|[与和或及])\s+|(?<=[A-Za-z0-9])[与和或及]")


class Statements:
    def __init__(self, names: Names, *, follows_rules: bool = False) -> None:
        """`follows_rules` is for a line that is read out of its context."""
        self._follows_rules = follows_rules
        self.problems: list[Problem] = []
        self._errors = 0
        self._names = names
        self._scanner = names.scanner()
        self._expressions = Expressions(names, self.problems)
        self._everywhere: Expr = InTag(names.vocabulary.main)
        self._statements: list[Statement] = []
        self._bare_causes: list[tuple[Rule, Place]] = []
        self._labels: dict[str, Place] = {}
        self._defined: dict[str, Place] = {}
        self._first_match: set[str] = set()
        self._for_unassigned: list[str] = []
        self._awaiting_rules: Place | None = None
        self._opening_otherwise: Place | None = None
        self._line = self._last_rule_line = self._label_line = Line(Place())
        self._open_step(None)

    def read(self, line: Line) -> None:
        if self._errors >= MAX_ERRORS:
            return
        self._line = line
        self._expressions.line = line.place
        try:
            clauses = subtrees(self._scanner.parse(line.place))
        except NotationError as error:
            self._abandon(self._misspelt_relation(line.place) or error)
            if label := step_name(line.place.text):
                self._open_step(label)
            return
        for clause in clauses:
            try:
                if self._errors < MAX_ERRORS:
                    self._clause(clause, self._expressions.place(clause))
            except NotationError as error:
                if error.problem.code == "undefined-name" and self._may_be_prose(clause):
                    error.problem = replace(error.problem, kind="prose")
                self._abandon(error)

    def plan(self) -> Plan:
        self._close_scope()
        vocabulary = self._names.vocabulary
        draft = Plan(vocabulary.main, vocabulary.key, tuple(self._statements), params=vocabulary.params)
        # Alone, it is a runbook that has no rule yet, and leaves every key to the leads.
        if self._opening_otherwise and not (len(draft.rules) == 1 and draft.rules[0].when is None):
            message, fix = say("No rule comes before this."), say("Move it below the rules.")
            self.problems.append(Problem.error("not-understood", self._opening_otherwise, message, fix))
        if not any(problem.severity == "error" for problem in self.problems):
            self.problems += self._steps_without_rules(draft)
            self.problems += islice(conditions_in_causes(draft, self._bare_causes, self._names), MAX_ERRORS)
        return replace(
            draft,
            statements=tuple(self._limit_to_unassigned(draft, statement) for statement in draft.statements),
            first_match=frozenset(self._first_match & {rule.step for rule in draft.rules}),
        )

    def _misspelt_relation(self, line: Place) -> NotationError | None:
        words = re.finditer(r"[A-Za-z_]\w*(?=\s*(\+|∈|∉|in\b|属于))", fold(line.text), re.ASCII)
        return next(
            filter(None, (self._names.misspelt_relation(each[0], at(line, *each.span())) for each in words)), None
        )

    def _may_be_prose(self, clause: Tree[Token]) -> bool:
        """`if congested then …` parses, but may well be a sentence for a model."""
        names_a_field = any(clause.scan_values(lambda token: getattr(token, "type", "") == "FIELD"))
        return clause.data in ("rule", "otherwise") and not (names_a_field or self._has_arrow(clause))

    def _has_arrow(self, clause: Tree[Token]) -> bool:
        return bool(re.search("→|->|=>", fold(self._expressions.place(clause).text)))

    def _abandon(self, error: NotationError) -> None:
        self.problems.append(error.problem)
        self._errors += 1
        self._awaiting_rules = None

    def _steps_without_rules(self, draft: Plan) -> list[Problem]:
        """Where a label or a heading cuts a step off from its rules, what is said of the step would say nothing."""
        spoken_of = {keys.step for keys in draft.named_sets.values() if isinstance(keys, Assigned)}
        spoken_of |= {*self._first_match, *self._for_unassigned}
        spoken_of |= {step for exclusion in draft.exclusions for step in exclusion.steps}
        spoken_of -= {each.step for each in draft.rules} | {each.step for each in draft.stops}
        fix = say("Put rules under it, before the next label or heading.")
        return [
            Problem.error("no-rules", self._labels[name], say("Step {step} has no rules.", step=step), fix, "layout")
            for step in sorted(spoken_of)
            if (name := assigned_name(step)) in self._labels
        ]

    def _clause(self, tree: Tree[Token], place: Place) -> None:
        parts = [self._expressions.read(part) for part in subtrees(tree)]
        match tree.data:
            case "label":
                self._label(place)
            case "scope":
                for noun in tokens(tree):
                    self._names.require_key(_AROUND_A_NOUN.sub("", noun), self._expressions.place(noun))
                self._enter(parts[0], place)
            case "unassigned":
                for word in _NOUN_OF_HEADING.findall(tokens(tree)[0]):
                    self._names.require_key("".join(word), place)
                if self._step_has_rules:
                    self._open_step(None)
                self._for_unassigned.append(self._current_step())
            case "first_match":
                self._first_match.add(self._current_step())
            case "definition":
                self._define(str(tokens(tree)[0]), parts[0], place)
            case "rule":
                leading = tokens(tree, "INTERSECT")
                if leading and subtrees(tree)[0].data in ("set", "condition"):
                    self._expressions.refuse_mixing([*leading, *tokens(subtrees(tree)[0])])
                self._require_inside_scope(place)
                self._add_rule(tree, self._scope_for(parts[0], place), parts[0])
            case "every":
                self._every(tree, parts, place)
            case "otherwise":
                self._otherwise(tree, next(iter(parts), None), place)
            case "stop":
                self._stop(tree, parts[0], place)
            case "exclusion":
                (listed,) = tokens(tree, "STEPS")
                where = self._expressions.place(listed)
                steps = tuple(self._names.step(name.strip(), where) for name in _STEP_SEPARATOR.split(listed.strip()))
                self._statements.append(Exclusion(self._current_step(), parts[0], steps, place))

    def _open_step(self, name: str | None) -> None:
        self._close_scope()
        self._step = name
        self._step_has_rules = False
        self._scope = self._everywhere
        self._scope_column: int | None = None
        self._just_defined: str | None = None
        self._doubtful_label: Place | None = None
        self._title: Place | None = None
        self._scope_line: Line | None = None
        self._expressions.start_step()

    def _current_step(self) -> str:
        if self._step is None:
            taken = {assigned_name(step) for step in self._names.steps} | self._labels.keys()
            self._step = next(f"Step{number}" for number in count(1) if assigned_name(f"Step{number}") not in taken)
            self._labels[assigned_name(self._step)] = self._line.place
        return self._step

    def _label(self, place: Place) -> None:
        name = step_name(self._line.place.text) or ""
        is_inside_a_list = self._scope != self._everywhere and self._line.indent > self._label_line.indent
        self._open_step(name)
        self._label_line = self._line
        check_label(name, place, self._names.vocabulary.tag_names)
        if title := self._line.title or (name if is_phrase(name) or hints_at_leftovers(name) else ""):
            self._title = replace(place, text=title)
        if is_inside_a_list or {name, name.removesuffix("中"), *title.split()} & self._names.sets.keys():
            self._doubtful_label = place
        earlier = self._labels.setdefault(assigned_name(name), place)
        if earlier is not place:
            raise NotationError(
                "duplicate",
                place,
                say("Line {line} has a step {name} too.", line=earlier.line, name=name),
                say("Rename one."),
            )

    def _define(self, name: str, of: Expr, place: Place) -> None:
        earlier = self._defined.setdefault(name, place)
        if earlier is not place:
            raise NotationError(
                "duplicate",
                place,
                say("{name} is defined on line {line} too.", name=name, line=earlier.line),
                say("Rename one."),
            )
        vocabulary = self._names.vocabulary
        if name in vocabulary.params or name in vocabulary.relations:
            message = say("{name} already names a parameter or a relation.", name=name)
            raise NotationError("duplicate", place, message, say("Rename the set."))
        if self._names.sets.get(name) != InSet(name):
            raise NotationError(
                "duplicate",
                place,
                say("{name} already names a tag or a step's keys.", name=name),
                say("Rename the set."),
            )
        self._statements.append(Definition(self._current_step(), name, of, place))
        self._just_defined = name

    def _enter(self, scope: Expr, place: Place) -> None:
        is_nested = self._scope_column is not None and self._line.indent > self._scope_column
        if is_nested or self._awaiting_rules:
            fix = say("Write one line for both: `in (outer ∩ inner):`.")
            raise NotationError(
                "ambiguous", place, say("This may or may not lie inside the set named above it."), fix, "layout"
            )
        self._scope, self._scope_column, self._just_defined = scope, place.column - 1, None
        self._awaiting_rules, self._scope_line = place, self._line

    def _require_inside_scope(self, place: Place) -> None:
        """A rule that steps back from the list under `in …:`, level with that line, may have left it."""
        line, opener, previous = self._line, self._scope_line, self._last_rule_line
        if not opener or self._awaiting_rules or self._just_defined or line is previous:
            return
        steps_back = previous.indent > opener.indent >= line.indent
        is_sibling = line.bulleted and (line.bullet, line.indent) == (opener.bullet, opener.indent)
        if (steps_back and line.bullet in ("", opener.bullet)) or (
            is_sibling and (previous is opener or previous.bullet != line.bullet)
        ):
            self._scope_line = None
            message = say("This rule may be for the set named on line {line}, or for all keys.", line=opener.place.line)
            fix = say("Line it up with the rules above it, or open a step for it, such as `Z:`.")
            raise NotationError("ambiguous", place, message, fix, "layout")

    def _close_scope(self) -> None:
        if place := self._awaiting_rules:
            fix = say("Put rules under it, or remove it.")
            self.problems.append(
                Problem.error("not-understood", place, say("No rule follows “{text}”.", text=place.text), fix)
            )
        self._awaiting_rules = None

    def _scope_for(self, when: Expr | None, place: Place) -> Expr:
        """Rules right under a definition that they don't mention are about that set."""
        name, self._just_defined = self._just_defined, None
        if name and not (when and InSet(name) in walk(when)):
            if self._scope != self._everywhere:
                message = say("This rule may be for {name}, or for the set that the rules above are for.", name=name)
                raise NotationError("ambiguous", place, message, say("Say which, with a line `in …:` above it."))
            self._scope = InSet(name)
            message = say(
                "The rules from here to the end of the step are read as being for the keys in {name}.", name=name
            )
            self.problems.append(
                Problem.warning("implied", place, message, say("Write `in {name}:` above them.", name=name))
            )
        if (
            (label := self._doubtful_label)
            and self._scope_column is None
            and self._scope == self._everywhere
            and not name
        ):
            self._doubtful_label = None
            message = say("“{text}” may open a step for all keys, or keep these rules to a set.", text=label.text)
            raise NotationError("ambiguous", label, message, say("Say which keys they are for, with a line `in …:`."))
        if (title := self._title) and not self._scope_line and self._scope == self._everywhere and not name:
            self._title = None
            message = say("“{text}” is read as a title only, so the rules under it are for all keys.", text=title.text)
            fix = say(
                "Say which keys they are for, with a line such as `in {main}:`.", main=self._names.vocabulary.main
            )
            self.problems.append(Problem.warning("implied", title, message, fix))
        return self._scope

    def _every(self, tree: Tree[Token], named: list[Expr], place: Place) -> None:
        for word in tokens(tree, "NAME"):
            self._names.require_key(word, self._expressions.place(word))
        if not named:
            self._add_rule(tree, self._scope_for(None, place), None)
        elif self._scope != self._everywhere and (
            self._awaiting_rules or not (self._leaves_list() or self._just_defined)
        ):
            self._add_rule(tree, self._scope, named[0])
        else:
            self._just_defined = None
            self._add_rule(tree, named[0], None)

    def _otherwise(self, tree: Tree[Token], when: Expr | None, place: Place) -> None:
        if not (self._follows_rules or self.problems or any(isinstance(each, Rule) for each in self._statements)):
            self._opening_otherwise = place
        line = self._line
        stands_apart = self._leaves_list() or (
            line is not self._last_rule_line
            and self._scope == self._everywhere
            and not (line.bulleted or self._scope_line)
            and line.indent <= self._label_line.indent
        )
        if self._step_has_rules and not self._awaiting_rules and stands_apart:
            self._open_step(None)
        self._title = None
        self._add_rule(tree, self._scope_for(when, place), when)

    def _leaves_list(self) -> bool:
        """Bullets decide where there are any, because pasting often loses indentation."""
        line, previous = self._line, self._last_rule_line
        return line is not previous and not line.bulleted and (previous.bulleted or line.indent < previous.indent)

    def _add_rule(self, tree: Tree[Token], scope: Expr, when: Expr | None) -> None:
        (token,) = tokens(tree, "QUOTED", "CAUSE")
        cause, where = self._expressions.text(token), self._expressions.place(token)
        if not cause.strip():
            raise NotationError(
                "not-understood", where, say("The cause is empty."), say("Name a cause after the arrow.")
            )
        is_bare = token.type == "CAUSE" and cause not in self._names.vocabulary.causes
        if is_bare:
            check_unquoted_cause(cause, where, self._names.sets)
            if not self._has_arrow(tree):
                check_plain_cause(cause, where, self._names.vocabulary.causes)
        rule = Rule(self._current_step(), scope, when, cause, tree.data == "otherwise", self._expressions.place(tree))
        self._statements.append(rule)
        self._bare_causes += [(rule, where)] * is_bare
        self._step_has_rules, self._awaiting_rules, self._last_rule_line = True, None, self._line

    def _stop(self, tree: Tree[Token], when: Expr, place: Place) -> None:
        if not _is_about_the_whole_run(when):
            fix = say("Test whether a set is empty, or give these keys a cause with `→`.")
            raise NotationError("not-understood", place, say("A run can't stop for single keys."), fix)
        message = "".join(map(self._expressions.text, tokens(tree)))
        self._statements.append(Stop(self._current_step(), when, message, place))

    def _limit_to_unassigned(self, draft: Plan, statement: Statement) -> Statement:
        """Under "for keys with no cause:". Where the step spells out its own leftover set, that formula stands."""
        waiting = self._for_unassigned
        if not isinstance(statement, Rule) or statement.step not in waiting or draft.is_leftover(statement.scope):
            return statement
        later = waiting[waiting.index(statement.step) :]
        others = [Assigned(step) for step in dict.fromkeys(rule.step for rule in draft.rules) if step not in later]
        scope = Minus((self._everywhere, *others)) if others else self._everywhere
        if statement.scope != self._everywhere:
            scope = AllOf((statement.scope, scope))
        return replace(statement, scope=scope)


def _is_about_the_whole_run(expr: Expr) -> bool:
    if isinstance(expr, Not):
        return _is_about_the_whole_run(expr.of)
    if isinstance(expr, AllOf | AnyOf):
        return all(map(_is_about_the_whole_run, expr.parts))
    return isinstance(expr, IsEmpty)
