"""Writing rules against the data, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.scripted_model import statements
from tests.support.telemetry import IN_WINDOW
from tests.web.pages import PHONE, card, dialog, press, submit
from whyset.i18n import Words

MEASURED = {"Loss": f"SELECT pop, max(loss) AS pct FROM metrics WHERE {IN_WINDOW} GROUP BY pop"}


def live(service, name):
    return service.api.get(f"/runbooks/{name}").json()


def set_value(page, name, value):
    field = page.get_by_role("spinbutton", name=name)
    field.fill(str(value))
    field.blur()


def test_a_threshold_is_moved_the_backtest_follows_and_a_draft_waits(service, visit):
    rules = "A: if Loss.pct > limit → Lossy\nB: if Cpu → Busy\n"
    text = service.runbook("moved", rules, "description: 🙂\nparams: {limit: 5}", **MEASURED)
    service.finish(service.start("moved"))
    page = visit("/runbooks/moved?tab=backtest")
    page.get_by_role("slider", name="limit").fill("9")
    expect(page.get_by_text("Verdicts that change: 3.")).to_be_visible()
    set_value(page, "cpu >", 10)
    expect(page.get_by_text("Verdicts that change: 4.")).to_be_visible()
    source = page.get_by_label("Runbook text")
    expect(source).to_have_value(moved := text.replace("limit: 5", "limit: 9").replace("cpu > 90", "cpu > 10"))

    source.fill(edited := moved.replace("Busy", "Hot"))
    expect(page.get_by_text("This result is for an earlier text").filter(visible=True)).to_have_count(1)
    press(page, "Run it again")
    expect(page.locator(".outcome:not(.old) tr", has_text="gd-2")).to_contain_text("Hot")

    press(page, "Save as a draft")
    dialog(page).get_by_label("Note").fill("Fewer pages at night")
    submit(page, "Save")
    expect(dialog(page)).to_contain_text("Fewer pages at night")
    assert (live(service, "moved")["text"], len(live(service, "moved")["drafts"])) == (text, 1)

    other = visit(page.url, name="wang", **PHONE)
    press(dialog(other), "Edit this text")
    expect(other.get_by_label("Runbook text")).to_have_value(edited)
    press(dialog(page), "Approve")
    dialog(page).get_by_label("Note").fill("Agreed at the review")
    submit(page, "Approve")
    page.get_by_role("tab", name="Versions").click()
    expect(page.locator("tr", has_text="Agreed at the review")).to_contain_text("Approved")
    press(page, "Retire")
    submit(page, "Retire")
    assert live(service, "moved")["version"] is None


def test_a_sentence_and_its_reading_are_each_edited(service, visit, model):
    text = service.runbook("worded", "∩ Loss → Old\n", "params: {limit: 5}", **MEASURED)
    model(
        statements([("Loss", "Carrier")], [("Cpu", "Busy")]),
        statements([("Loss", "Carrier")], [("Cpu", "Hot")]),
    )
    page, say = visit("/runbooks/worded", locale="zh-CN"), Words("zh")
    source = page.get_by_label(say("Runbook text"))
    source.fill(text.replace("∩ Loss → Old", "POPs in Loss are Carrier. Those in Cpu are Busy."))
    press(page, say("Have the model translate the prose"))
    first, second = (page.locator(".beside", has_text=each) for each in ("POPs in Loss", "Those in Cpu"))
    expect(first).to_contain_text("告警的 pop")

    press(second, say("Edit the sentence"))
    dialog(page).locator("textarea").fill("Those in Cpu are Hot.")
    submit(page, say("Apply"))
    expect(second.locator("code")).to_contain_text("Hot")

    press(first, say("Edit the reading"))
    dialog(page).locator("textarea").fill("if Los.pct > limit → Carrier")
    press(dialog(page), say("Apply"))
    expect(dialog(page).get_by_role("alert")).to_contain_text("是不是 Loss")
    dialog(page).locator("textarea").fill("if Loss.pct > limit → Carrier")
    submit(page, say("Apply"))
    expect(first.locator("code")).to_contain_text("Loss.pct > limit")

    # The model has no reply left, so the reading must outlast an edit elsewhere.
    source.fill(source.input_value().replace("params: {limit: 5}", "# Agreed.\nparams: {limit: 7}"))
    page.reload()
    press(page, say("Save"))
    submit(page, say("Save"))
    press(dialog(page), say("Approve"))
    submit(page, say("Approve"))
    saved = live(service, "worded")
    assert re.findall("- (.*)", saved["plan"]["rules"]) == ['if Loss.pct > limit → "Carrier"', '∩ Cpu → "Hot"']
    assert "limit: 7" in saved["text"]
    expect(page.get_by_text(say("Unsaved, kept in this browser"))).to_have_count(0)


def test_a_rule_is_shown_with_the_set_that_it_applies_to(visit):
    expect(visit("/runbooks/drop").locator(".beside code", has_text="Overload")).to_have_text(
        'in unplanned: ∩ Cpu → "Overload"'
    )


def test_a_conflict_shows_both_sides_and_is_merged(service, visit):
    text = service.runbook("clashing")
    page = visit("/runbooks/clashing")
    page.get_by_label("Runbook text").fill(text.replace("Overload", "Mine").replace("All normal", "Calm"))
    theirs = text.replace("Overload", "Theirs") + "\n## Notes\nCall the carrier first.\n"
    edit = {"text": theirs, "expected_version": live(service, "clashing")["version"], "note": "As the NOC asked"}
    service.api.put("/runbooks/clashing", json=edit).raise_for_status()
    press(page, "Save")
    submit(page, "Save")
    press(page, "Compare and merge")
    expect(card(page, "Their change")).to_contain_text(re.compile("As the NOC asked.*Theirs.*Call the carrier first"))
    expect(card(page, "Your change")).to_contain_text("Calm")
    dialog(page).get_by_role("radio", name="Keep theirs").check()
    submit(page, "Merge into my text")
    press(page, "Save")
    submit(page, "Save")
    assert live(service, "clashing")["text"] == theirs.replace("All normal", "Calm")


def test_a_colleagues_comment_is_not_overwritten(service, visit):
    text = service.runbook("remarked")
    page = visit("/runbooks/remarked")
    page.get_by_label("Runbook text").fill(text.replace("Overload", "Mine"))
    edit = {
        "text": text.replace("key: pop", "key: pop # Not site."),
        "expected_version": live(service, "remarked")["version"],
    }
    service.api.put("/runbooks/remarked", json=edit).raise_for_status()
    press(page, "Save")
    submit(page, "Save")
    press(page, "Compare and merge")
    submit(page, "Merge into my text")
    expect(page.get_by_label("Runbook text")).to_have_value(edit["text"].replace("Overload", "Mine"))


def test_a_variant_has_its_own_aliases_and_thresholds(service, visit):
    text = service.runbook("aliased", "A: if Loss.pct > limit → Lossy\n", "params: {limit: 5}", **MEASURED)
    service.finish(service.start("aliased"))
    page = visit("/runbooks/aliased@li")
    source = page.get_by_label("Runbook text")
    source.fill("---\naliases: {丢包: Los}\n---\nA: if 丢包.pct > limit → 线路")
    expect(page.locator(".notice.bad")).to_contain_text("Los is not a tag of aliased. Did you mean Loss?")
    source.fill(source.input_value().replace("Los}", "Loss}"))
    page.get_by_role("tab", name="Backtest").click()
    set_value(page, "limit", 7)
    expect(source).to_have_value(re.compile(r"params: \{limit: 7\}\naliases"))
    press(page, "Save")
    submit(page, "Save")

    edit = {"text": text.replace("max(loss)", "avg(loss)"), "expected_version": live(service, "aliased")["version"]}
    service.api.put("/runbooks/aliased", json=edit).raise_for_status()
    result = service.api.get(f"/runs/{service.finish(service.start('aliased@li'))}").json()["result"]
    assert (result["params"], result["causes"]["线路"]["keys"]) == ({"limit": 7}, ["fj-1", "fj-2", "gd-1"])
