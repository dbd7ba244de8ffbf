"""JavaScript rounds integers beyond 2^53, so the console must never be handed one as a number."""

from playwright.sync_api import expect

from tests.support.scripted_model import calls

ODD, LARGEST = "9007199254740993", "18446744073709551615"


def test_a_key_and_its_detail_keep_every_digit(service, visit):
    alerting = f"SELECT toUInt64({ODD}) AS id, [toUInt64({LARGEST})] AS ids"
    service.runbook("wide", "A: every POP in Alerting → Overload\n", Alerting=alerting)
    page = visit(f"/runs/{service.finish(service.start('wide'))}?key={ODD}")
    expect(page.get_by_role("dialog", name=ODD)).to_contain_text(LARGEST)


def test_the_rows_behind_an_answer_keep_every_digit(visit, model):
    # Written as sums, so that the digits can come from the rows alone.
    sql = "SELECT toUInt64(9007199254740992) + 1 AS id, [toUInt64(18446744073709551614) + 1] AS ids"
    model(calls(("run_query", {"query": sql})), "Here they are.")
    page = visit("/ask", name="counter")
    page.get_by_label("Question").fill("which tables are there?")
    page.keyboard.press("Enter")
    expect(page.locator(".reply tr", has_text=ODD)).to_contain_text(LARGEST)


def test_verdicts_on_integer_keys_stand_worst_first(service, visit):
    keys = "SELECT number + 1 AS pop FROM numbers(3)"
    impact = f"impact:\n  unit: Gbps\n  sql: SELECT pop, [20, 10, 30][pop] FROM ({keys})"
    service.runbook("numbered", "every POP in Alerting → Down\n", impact, Alerting=keys)
    page = visit(f"/runs/{service.finish(service.start('numbered'))}")
    expect(page.locator("td.key")).to_have_text(["3", "1", "2"])
