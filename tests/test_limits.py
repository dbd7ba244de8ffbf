"""docs/limits.md says what the code does, and each limit on what people write holds just there."""

import json
import re
import tracemalloc
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

import pytest
from pydantic import ValidationError

from tests.support.notation import checked, compiled
from whyset.assistant import images
from whyset.assistant.conversation import MAX_QUESTION, checked_question
from whyset.common import errors
from whyset.common.errors import InputError
from whyset.common.settings import AssistantSettings, RunSettings, ServiceSettings
from whyset.llm.settings import ModelSettings
from whyset.localize import files as csv_files
from whyset.localize import table
from whyset.localize.measure import MAX_DIMENSIONS, Measure
from whyset.mcp_servers.clickhouse.client import GRACE_SECONDS
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.planner.dimensions import Dimensions
from whyset.rules.compiler import MAX_RULES
from whyset.rules.evaluator import Evaluation, next_wave
from whyset.rules.facts import Fact
from whyset.rules.layout import MAX_CHARACTERS, MAX_LINE_CHARACTERS, MAX_LINES
from whyset.rules.scanner import MAX_NESTING
from whyset.rules.statements import MAX_ERRORS
from whyset.runbooks import examples
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.files import MAX_RUNBOOK_BYTES
from whyset.runbooks.given import to_facts
from whyset.runbooks.model import MAX_CATALOGUES, MAX_WINDOW
from whyset.runbooks.reader import MAX_FILE_LINES, MAX_TAG_NAME, MAX_TAGS, parse_runbook
from whyset.runs.requests import MAX_FILTER_VALUES, request_for
from whyset.scheduler.definitions import Definition
from whyset.scheduler.webhooks import MAX_ALERTS, MAX_PLAIN_LABELS, PlainAlert, Webhook

PAGE = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
ROWS = {
    cells[0]: cells[1:]
    for line in PAGE.splitlines()
    if line.startswith("| ") and (cells := [cell.strip() for cell in line.split("|")[1:-1]])[0] != "What"
}
DAY = datetime(2026, 3, 1, tzinfo=UTC)
CONSTANTS = {
    "A runbook, catalogue, prompt or examples file": "runbooks.files:MAX_RUNBOOK_BYTES",
    "Lines in a runbook or catalogue": "runbooks.reader:MAX_FILE_LINES",
    "Catalogues of a runbook": "runbooks.model:MAX_CATALOGUES",
    "Tags, with those of the catalogues": "runbooks.reader:MAX_TAGS",
    "A tag's name": "runbooks.reader:MAX_TAG_NAME",
    "A runbook's `window` and `delay`, and any run's window": "runbooks.model:MAX_WINDOW",
    "Rules": "rules.compiler:MAX_RULES",
    "The text of the rules": "rules.layout:MAX_LINES rules.layout:MAX_CHARACTERS",
    "A line of rules": "rules.layout:MAX_LINE_CHARACTERS",
    "Nested parentheses": "rules.scanner:MAX_NESTING",
    "Relations and shares inside one another": "rules.reach:MAX_HOPS",
    "Arithmetic in one test": "rules.values:MAX_OPERATIONS",
    "Combinations of a key's rows in one test": "rules.plan:MAX_ROW_CHOICES",
    "Columns of a key": "runbooks.model:MAX_KEY_PARTS",
    "Relations": "runbooks.model:MAX_RELATIONS",
    "Parameters": "runbooks.model:MAX_PARAMS runbooks.params:MAX_PARAM_CHARACTERS",
    "Values that a backtest sweeps": "authoring.backtest:MAX_SWEPT_VALUES",
    "Errors in the rules": "rules.statements:MAX_ERRORS",
    "Prose among the rules": "planner.prose.translator:MAX_SENTENCES planner.prose.translator:MAX_CHARACTERS",
    "A facts or answer file": "runbooks.files:MAX_FACTS_BYTES",
    "A query's SQL": "mcp_servers.clickhouse.syntax:MAX_QUERY_BYTES",
    "Values of one filter": "runs.requests:MAX_FILTER_VALUES",
    "Keys that a query is narrowed to": "executor.pushdown:MAX_KEY_BYTES",
    "Windows in a search": "runs.requests:MAX_SEARCHED_WINDOWS",
    "Rows of one poll": "scheduler.webhooks:MAX_ALERTS",
    "Incidents in a report": "incidents.periods:MAX_INCIDENTS",
    "Queries in `signals`": "runbooks.model:MAX_SIGNAL_QUERIES",
    "Rows of one of them, with the history": "investigator.signals:MAX_ROWS",
    "Windows in `history`": "investigator.signals:MAX_WINDOWS_OF_HISTORY",
    "Healthy keys that are read, with relations": "investigator.leads:MAX_PEERS",
    "Origins of separate faults": "investigator.origins:MAX_FAULTS",
    "Hypotheses": "investigator.hypotheses:MAX_ROUNDS investigator.hypotheses:MAX_HYPOTHESES",
    "Rows that test a hypothesis": "investigator.hypotheses:MAX_ROWS",
    "Keys that are investigated": "investigator.hypotheses:MAX_KEYS",
    "An investigation that a schedule or an alert starts": "investigator.hypotheses:UNATTENDED_SECONDS",
    "An adopted cause": "runs.adoption:MAX_CAUSE",
    "Windows in a backtest": "authoring.replay:MAX_WINDOWS",
    "Changes that a backtest lists": "authoring.backtest:MAX_CHANGES",
    "A CSV file": "localize.files:MAX_BYTES localize.measure:MAX_ROWS",
    "Dimensions": "localize.measure:MAX_DIMENSIONS",
    "Distinct rows times combinations of dimensions": "localize.search:_MAX_CELLS",
    "Distinct rows times periods": "localize.leaves:_MAX_CELLS",
    "Periods of history": "localize.leaves:MAX_HISTORY",
    "Nesting in a request's JSON": "api.door:MAX_NESTING",
    "Alerts in one webhook": "scheduler.webhooks:MAX_ALERTS",
    "The name or value of an alert's label": "scheduler.webhooks:MAX_LABEL_CHARACTERS",
    "Labels of an alert in the plain form": "scheduler.webhooks:MAX_PLAIN_LABELS",
    "Its keys times the bytes of its labels": "scheduler.webhooks:MAX_COPIED_BYTES",
    "Keys times tests in the rules, for a check of given facts": "planner.verdicts:MAX_REMOTE_TESTS",
    "Runs that wait while their callers do": "runs.service:MAX_WAITING",
    "A silence": "api.routes.notifications:LONGEST_SILENCE",
    "A token's lifetime, if it has one": "store.tokens:MAX_DAYS",
    "Values of a dimension that a model is shown": "assistant.reader:MAX_VALUES_SHOWN",
    "Windows searched for when it began": "assistant.follow_ups:MAX_WINDOWS_BACK",
    "A question": "assistant.conversation:MAX_QUESTION",
    "Images with a question": "assistant.images:MAX_IMAGES assistant.images:MAX_IMAGE_BYTES",
    "Keys that a model is asked to group": "planner.proposals:MAX_KEYS",
    "A prompt that overrides ours": "prompts.__init__:MAX_FILE_BYTES",
    "A file of a skill": "assistant.skills:MAX_FILE_BYTES",
    "A skill script's output": "assistant.skills:MAX_OUTPUT_BYTES",
    "A file of cases for `whyset eval`": "evaluation.loader:MAX_FILE_BYTES",
}
DEFAULTS = {
    str(field.validation_alias or group.model_config["env_prefix"] + name).upper(): field.default
    for group in (ServiceSettings, AssistantSettings, ModelSettings, ClickHouseSettings, RunSettings)
    for name, field in group.model_fields.items()
}
DEFAULTS["WHYSET_MCP_TIMEOUT"] = DEFAULTS["CLICKHOUSE_MCP_QUERY_TIMEOUT"] + GRACE_SECONDS


def stated(what):
    units = {
        "": 1,
        "KiB": 2**10,
        "MiB": 2**20,
    }
    found = re.findall(r"(\d[\d,]*) ?(KiB|MiB)?", ROWS[what][0])
    return [int(number.replace(",", "")) * units[unit] for number, unit in found]


def test_the_page_states_the_codes_numbers():
    def constant(path):
        module, name = path.split(":")
        value = getattr(import_module(f"whyset.{module}"), name)
        return value.days if isinstance(value, timedelta) else value

    coded = {what: [*map(constant, paths.split())] for what, paths in CONSTANTS.items()}
    coded |= {what: [DEFAULTS[name]] for what, cells in ROWS.items() for name in re.findall(r"`([A-Z_]+)`", cells[-1])}
    assert {what: stated(what) for what in ROWS} == coded


def book(rules="every key → a", tags=("Main",), front="", notes=""):
    headings = "".join(f"### {tag}\n" for tag in tags)
    return f"---\nname: x\n{front}\n---\n## Notes\n{notes}\n## Tags\n{headings}## Rules\n{rules}\n"


def names(count):
    return [f"T{number}" for number in range(count)]


def of_length(characters):
    return '∩ {"' + "k" * (characters - 10) + '"} → a'


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        (MAX_RUNBOOK_BYTES, lambda size: book(notes="x" * (size - len(book().encode())))),
        (MAX_FILE_LINES, lambda size: book(notes="\n" * (size - book().count("\n")))),
        (MAX_CATALOGUES, lambda size: book(front=f"catalogue: {names(size)}")),
        (MAX_TAGS, lambda size: book(tags=names(size))),
        (MAX_TAG_NAME, lambda size: book(tags=["T" * size])),
        (MAX_WINDOW.days, lambda size: book(front=f"window: {size}d")),
        (MAX_RULES, lambda size: book("∩ Main → a\n" * size)),
        (MAX_LINES, lambda size: book("list Main\n" * (size - 1) + "every key → a")),
        (MAX_LINE_CHARACTERS, lambda size: book(of_length(size))),
        (MAX_CHARACTERS, lambda size: book((of_length(10_000) + "\n") * 19 + of_length(size - 190_000))),
        (MAX_NESTING, lambda size: book("(" * size + "Main" + ")" * size + " → a")),
    ],
    ids=["bytes", "lines", "catalogues", "tags", "name", "window", "rules", "rule lines", "line", "text", "nesting"],
)
def test_a_runbook_at_a_limit_compiles_and_one_past_it_is_refused(limit, text):
    def plan(size):
        return compile_runbook(parse_runbook(text(size), "x.md", lambda name: "")).plan

    assert plan(limit).causes == ("a",)
    with pytest.raises(InputError, match=f"{limit:,}"):
        plan(limit + 1)


def test_errors_are_not_listed_without_end():
    assert len(compiled("∩ Nothing → a\n" * (MAX_ERRORS + 1)).problems) == MAX_ERRORS


def test_large_files_are_read_up_to_their_limit(monkeypatch):
    monkeypatch.setattr(examples, "MAX_FACTS_BYTES", 2)
    monkeypatch.setattr(table, "MAX_ROWS", 2)
    file, measure = Path("given"), Measure("a", "e")
    file.write_text("{}")
    assert examples.read_json(file) == {}
    file.write_text("{ }")
    with pytest.raises(InputError, match="limit of 2 bytes"):
        examples.read_json(file)
    assert len(csv_files.read_csv("x,a,e\n" + "p,1,1\n" * 2, measure).amounts["a"]) == 2
    with pytest.raises(InputError, match="3 rows are too many"):
        csv_files.read_csv("x,a,e\n" + "p,1,1\n" * 3, measure)
    monkeypatch.setattr(csv_files, "MAX_BYTES", 2)
    with pytest.raises(InputError, match="It is over"):
        csv_files.read_file(file, measure)


def webhook(labels, alerts=1):
    return Webhook.model_validate({"alerts": [{"labels": labels}] * alerts})


@pytest.mark.parametrize(
    ("limit", "take"),
    [
        (MAX_DIMENSIONS, lambda size: Measure("a", "e").dimensions_among(["a", "e", *names(size)])),
        (MAX_QUESTION, lambda size: checked_question("为" * size)),
        (images.MAX_IMAGE_BYTES, lambda size: images.from_file(picture(size))),
        (MAX_ALERTS, lambda size: webhook({"a": "b"}, size)),
        (MAX_PLAIN_LABELS, lambda size: PlainAlert(labels=dict.fromkeys(names(size), "x"))),
        (MAX_FILTER_VALUES, lambda size: request_for(parse_runbook(book()), where={"key": names(size)})),
        (MAX_FILTER_VALUES, lambda size: Definition(runbook="x", every="5m", exclude={"key": names(size)})),
        (MAX_WINDOW.days, lambda size: request_for(parse_runbook(book()), DAY - timedelta(days=size), DAY)),
    ],
    ids=["dimensions", "question", "image", "alerts", "labels", "filter", "schedule's filter", "window"],
)
def test_other_input_is_taken_at_its_limit_and_refused_past_it(limit, take):
    assert take(limit)
    with pytest.raises((InputError, ValidationError), match=f"{limit:,}|{limit}"):
        take(limit + 1)


def picture(size):
    Path("shot.jpg").write_bytes(b"\xff\xd8\xff".ljust(size))
    return Path("shot.jpg")


def test_ten_times_the_usual_tags_and_rules_give_the_right_verdicts():
    tags, keys = names(150), range(1_000)
    rules = "\n".join(f"∩ (T{1 + rule % 149} - T{1 + (rule + 1) % 149}) → c{rule}" for rule in range(200))
    given = {tag: [key for key in keys if number == 0 or key % 149 == number - 1] for number, tag in enumerate(tags)}
    runbook = compile_runbook(parse_runbook(book(rules, tags)))
    Path("facts.json").write_text(json.dumps(given))
    facts = to_facts(examples.read_json(Path("facts.json")), runbook.runbook, runbook.plan)
    assert {key: verdict.causes for key, verdict in checked(runbook.plan, facts).verdicts.items()} == {
        str(key): [f"c{rule}" for rule in range(key % 149, 200, 149)] for key in keys
    }


def test_a_filter_is_not_searched_once_for_each_key():
    class Unsearchable(list):
        __contains__ = None

    dimensions = Dimensions("key", ["key"], [[name] for name in names(100)])
    assert dimensions.matching("key", Unsearchable(names(3))) == {"T0", "T1", "T2"}


def test_a_slip_among_many_keys_is_placed_by_comparing_a_few(monkeypatch):
    compared, compare = [], errors.get_close_matches
    monkeypatch.setattr(errors, "get_close_matches", lambda word, few, n: compared.extend(few) or compare(word, few, n))
    assert errors.did_you_mean("pop_31415", (f"pop-{number}" for number in range(50_000))) == "Did you mean pop-31415?"
    assert len(compared) < 1_000


def test_choosing_a_wave_does_not_copy_the_keys_for_each_rule():
    rules = "\n".join(f"∩ (T{1 + rule % 149} - T{1 + (rule + 1) % 149}) → c{rule}" for rule in range(200))
    plan = compile_runbook(parse_runbook(book(rules + "\nZ: otherwise → manual", names(150)))).plan
    facts = {"T0": Fact("fetched", dict.fromkeys(names(5_000), ""))}
    tracemalloc.start()
    try:
        wave, (_, peak) = next_wave(Evaluation(plan, facts)), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(wave) == 149
    assert peak < 20 * frozenset(facts["T0"].rows).__sizeof__()
