"""From being paged to a closed incident and a new rule, and the pages around that, in Chromium."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support import shop as shops
from tests.support.telemetry import END, IN_WINDOW, START
from tests.web.pages import MARKUP, PHONE, card, dialog, press, submit
from whyset.i18n import Words
from whyset.web.pages import PAGES

IN_CHINESE = {"locale": "zh-CN", "timezone_id": "Asia/Shanghai"}
SCREENS = pytest.mark.parametrize(
    ("say", "screen"), [(Words("en"), {}), (Words("zh"), PHONE | IN_CHINESE)], ids=["desktop-en", "phone-zh"]
)


def fits(page):
    return page.evaluate("() => document.documentElement.scrollWidth") == page.viewport_size["width"]


def drawn(page, place):
    """The lines and the marks of a chart, as Chart.js holds them."""
    canvas = page.locator(".curve canvas").nth(place)
    page.wait_for_function("canvas => Chart.getChart(canvas)", arg=canvas.element_handle())
    return canvas.evaluate("""canvas => {
        const { data, options } = Chart.getChart(canvas).config;
        return {
            lines: Object.fromEntries(data.datasets.map((each) => [each.label, each.data.findLast(({ y }) => y).y])),
            marks: options.plugins.annotation.annotations.map((each) => each.scaleID ?? each.type),
        };
    }""")


@SCREENS
def test_a_fault_that_no_rule_covers_is_understood_corrected_adopted_and_closed(
    service, visit, shop, model, say, screen
):
    name = f"shop-{say.language}"
    text = shop.fill(**shops.SLOW_DB).runbook(alerting=()).replace("name: shop", f"name: {name}")
    service.api.put(f"/runbooks/{name}", json={"text": text}).raise_for_status()
    service.watch(name, shops.END)
    page = visit(f"/?runbook={name}", **screen)
    queue = card(page, say("Manual review"))
    press(queue, say("Take"))
    expect(card(page, say("Open incidents")).locator("tbody tr")).to_contain_text("li")
    assert fits(page)
    queue.get_by_role("link").click()

    expect(page.get_by_role("heading", level=1)).to_contain_text("service = db")
    expect(page.locator("figcaption:visible")).to_have_text(["avg(latency) · Slow", "latency", "locks"])
    assert drawn(page, 0)["marks"] == ["box", "box", "y", "x"]
    levels = {name: round(value / 21, -1 if name == "db" else 0) for name, value in drawn(page, 1)["lines"].items()}
    assert levels == {"db": 20, "web": 5, say("A day earlier"): 1}
    expect(page.locator(".tree .node .mono")).to_have_text(["db", "cart", "web"])
    expect(card(page, say("Leads"))).to_contain_text("web → cart → db")
    assert fits(page)
    press(page.locator(".tree"), "cart")
    expect(page.locator(".curves .legend").first).to_have_text(f"cart{say('A day earlier')}")

    locks = f"SELECT service, max(locks) AS most FROM {shop.name}.metrics GROUP BY 1 ORDER BY 2 DESC, 1"
    found = {"rows": [1], "finding": "db had 40 locks.", "outcome": "held"}
    model({"hypotheses": [{"text": "Locks.", "sql": locks}]}, found, {"hypotheses": []})
    with service.scheduler.worker().running():
        press(page, say("Investigate"))
        expect(page.get_by_text("db had 40 locks.")).to_be_visible()

    press(page, say("Add a note"))
    dialog(page).locator("textarea").fill(MARKUP)
    submit(page, say("Save"))
    expect(card(page, say("History"))).to_contain_text(MARKUP)
    press(page, say("Correct"))
    dialog(page).locator("[name=cause]").fill("Lock storm")
    submit(page, say("Save"))
    expect(page.locator("main > .stack > .notice.warn")).to_contain_text("Lock storm")
    press(page.locator("header.head"), say("Adopt"))
    press(dialog(page), say("Draft the rule"))
    dialog(page).get_by_role("link", name=say("Review the draft")).click()
    press(dialog(page), say("Approve"))
    submit(page, say("Approve"))
    assert "Lock storm" in service.api.get(f"/runbooks/{name}").json()["plan"]["causes"]

    page.goto(f"/incidents/{service.incidents(name)[0]['id']}")
    press(page, say("Close incident"))
    submit(page, say("Close incident"))
    expect(page.locator("header.head .badge")).to_have_text(say("Closed by hand"))


def test_the_rule_stands_with_its_numbers_and_a_release_is_marked(service, visit):
    both = "arrayJoin(['fj-1', 'gd-1'])"
    tags = {
        "Loss": f"SELECT pop, max(loss) AS pct FROM metrics WHERE {IN_WINDOW} GROUP BY pop",
        "Release": f"SELECT {both}, 'waf 3.4' AS what, toDateTime('2026-03-01 07:55:00', 'UTC') AS at",
        "Start": f"SELECT {both}, toDateTime('2026-03-01 08:00:00', 'UTC') AS at",
    }
    front = "causes: {Bad release: {culprit: Release.what, owner: Release team}}\nimpact: SELECT pop, 5 FROM pops"
    rule = "A: if Loss.pct > 6 and Release.at within 10m before Start.at → Bad release\n"
    service.runbook("released", rule, front, **tags)
    service.watch("released")
    page = visit("/?runbook=released", role="viewer", **PHONE)
    row = card(page, "Open incidents").locator("tr", has_text="Release.what = waf 3.4")
    expect(row).to_contain_text(re.compile("2 × pop.*10.*Release team.*Nobody"))
    row.get_by_role("link").click()
    expect(card(page, "Why")).to_contain_text("Loss.pct 8 > 6")
    expect(page.locator(".changes")).to_contain_text(re.compile(r"Release: waf 3.4 1 Mar( 2026)?, 07:55 UTC"))
    expect(page.locator("figcaption")).to_have_text(["traffic · Alerting", "max(loss) · Loss"])
    assert drawn(page, 0)["marks"] == ["box", "box", "y", "x", "x"]
    expect(page.get_by_role("button", name="Take")).to_have_count(0)


def test_a_stale_source_and_undecided_keys_stay_until_someone_takes_them(service, visit):
    service.deploy("blind", Cpu="SELECT pop FROM no_such_table")
    service.watch("blind")
    service.watch("blind", "2026-03-01T07:45:00Z")
    page = visit("/?runbook=blind", **IN_CHINESE)
    say = Words("zh")
    expect(card(page, say("Stale sources"))).to_contain_text(re.compile("Cpu.*no_such_table"))
    undecided = card(page, say("Undecided keys")).locator("tbody tr")
    expect(undecided).to_have_count(3)
    press(undecided.first, say("Take"))
    expect(undecided).to_have_count(2)
    press(card(page, say("Stale sources")), say("Take"))
    expect(card(page, say("Stale sources"))).to_have_count(0)
    page.goto("/sources")
    expect(card(page, say("Stale sources"))).to_contain_text("li")
    expect(card(page, say("In use")).locator("tr", has_text="no_such_table")).to_contain_text("blind")
    expect(card(page, say("Connections")).locator(".badge").first).to_have_text(say("Answers"))


def test_the_day_shows_when_each_cause_was_open(service, visit):
    service.runbook("today", "A: every POP in Alerting → Today's fault\n", Alerting="SELECT 'fj-1'")
    service.watch("today", datetime.now(UTC))
    page = visit("/?runbook=today")
    card(page, "The last 24 hours").get_by_role("link", name="Today's fault").click()
    expect(page.get_by_text("No curve to show")).to_be_visible()
    press(page, "Silence")
    submit(page, "Silence")
    expect(page.get_by_role("link", name=re.compile("Silenced by"))).to_be_visible()
    page.goto("/silences")
    expect(page.locator("tbody tr")).to_contain_text(re.compile("today.*fj-1.*Today's fault"))
    press(page, "End it now")
    expect(page.get_by_text("Nothing is silenced")).to_be_visible()
    page.goto("/audit?runbook=today")
    expect(page.locator("tbody tr").first).to_contain_text("Ended a silence")


def test_a_report_is_made_and_read_and_a_metric_is_localized(service, visit):
    service.runbook("reported")
    service.watch("reported")
    page = visit("/reports")
    press(page, "New report")
    dialog(page).locator("[name=runbook]").select_option("reported")
    dialog(page).locator("[name=start]").fill(START)
    dialog(page).locator("[name=end]").fill(END)
    press(dialog(page), "Create")
    expect(card(page, "By cause")).to_contain_text("Packet loss")
    card(page, "Timeline").locator("tbody a").first.click()
    expect(card(page, "History")).to_be_visible()

    page.goto("/localize")
    sql = "SELECT number % 5 AS a, number % 7 AS b, if(a = 3, 10, 90) AS n, 90 AS m FROM numbers(35)"
    for name, value in {"query": sql, "actual": "n", "expected": "m"}.items():
        page.locator(f"[name={name}]").fill(value)
    press(page, "Localize")
    expect(card(page, "Slices").locator("tbody tr").first).to_contain_text(re.compile("a = 3.*70.*630.*100%"))


def test_no_page_of_the_chinese_console_has_an_english_sentence_or_is_wider_than_a_phone(service, visit):
    service.deploy("汉语", Cpu="SELECT pop FROM pops WHERE ts > now()")
    service.deploy("缺表", Cpu=("", None))
    run, page = service.watch("缺表"), visit("/", role="admin", **PHONE, **IN_CHINESE)
    about = {"run": run, "incident": service.incidents("缺表")[0]["id"], "editor": "缺表"}
    for address, (module, _) in PAGES.items():
        page.goto(address.format(subject=about.get(module)))
        page.wait_for_load_state("networkidle")
        text = page.evaluate("""() => {
            for (const own of document.querySelectorAll("main :is(pre, code, .source, .beside, .chip)")) own.remove();
            return document.body.innerText;
        }""")
        # What ClickHouse itself says is quoted as it is.
        english = re.findall(r"\b[A-Za-z]+(?: [a-z]+){3,}", re.sub("Unknown table.*", "", text))
        assert (address, english, fits(page)) == (address, [], True)


def test_messages_are_retold_with_their_values_and_what_is_not_known_stays(visit):
    messages = {
        "There is no tag Open incidents. Did you mean Cpu?": "没有标签 Open incidents。是不是 Cpu？",
        "Code: 60. Unknown table x. The dimensions query failed.": "Code: 60. Unknown table x. 维度查询失败。",
        "“It has no SQL.” is not a dimension.": "“It has no SQL.”不是维度。",
        "Cpu: Its data is stale or has a gap: t has no rows before 08:00. It usually gets rows every 1 min.": (
            "Cpu: 数据已停更或有缺口：t 在 08:00 之前没有数据。平时每 1 分钟就有数据。"
        ),
        "note: String should have at most 9 characters.": "note: 最多 9 个字符。",
        "3 for the 1,200 keys left to a person.": "为留待人工处理的 1,200 个对象找到 3 条线索。",
        "Declare it in the front matter, as `params: {isp: VALUE}`.": "请在手册头部声明它：`params: {isp: VALUE}`。",
    }
    page = visit("/tokens", **IN_CHINESE)
    script = """async (texts) => {
        const { told } = await import(document.querySelector("script").src.replace("main.js", "lib/messages.js"));
        return texts.map((text) => told(text));
    }"""
    assert page.evaluate(script, list(messages)) == list(messages.values())


def test_a_time_names_its_zone_and_its_year_if_that_is_another(service, visit):
    page = visit(f"/runs/{service.finish(service.start('drop'))}", timezone_id="Asia/Kolkata")
    for year, shown in ((2026, "1 Mar, 13:30 – 13:45 GMT+5:30"), (2027, "1 Mar 2026, 13:30 – 13:45 GMT+5:30")):
        page.clock.set_fixed_time(datetime(year, 6, 1, tzinfo=UTC))
        page.reload()
        expect(page.locator(".facts time").first).to_have_text(shown)


def test_back_keeps_the_filters_and_the_drawer_and_a_double_tap_closes_only_that(service, visit):
    page = visit(f"/runs/{service.finish(service.start('drop'))}", **PHONE)
    page.get_by_label("Filter", exact=True).select_option("cause:Packet loss")
    page.get_by_label("Search").fill("fj-2")
    press(page, "fj-2")
    page.goto("/runbooks")
    page.go_back()
    expect(page.get_by_role("dialog", name="fj-2")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(card(page, "Verdicts").locator("tbody .key")).to_have_text(["fj-2"])
    expect(page.get_by_label("Filter", exact=True)).to_have_value("cause:Packet loss")

    page.go_forward()
    close = dialog(page).get_by_role("button", name="Close")
    page.locator("#signout").evaluate("button => { button.onclick = () => (window.signedOut = true) }")
    page.evaluate("() => { history.scrollRestoration = 'manual'; scrollTo(0, 0) }")
    box = close.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 10, box["y"] + 10)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert not page.evaluate("() => window.signedOut")
    page.wait_for_timeout(600)
    page.evaluate("() => scrollTo(0, 0)")
    page.touchscreen.tap(box["x"] + 10, box["y"] + 10)
    assert page.evaluate("() => window.signedOut")


def test_a_link_that_is_pasted_into_the_sign_in_page_signs_in(service, visit):
    page = visit("/signin", role=None)
    expect(page.get_by_role("button", name="Sign in")).to_be_enabled()
    page.goto(f"/signin#token={service.token('pasted', 'viewer')}")
    page.wait_for_url(f"{service.url}/")
