"""What people do in the console, in Chromium. One module, so that they share a server and a browser."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support import shop as shops
from tests.support.chat_mocks import ChatMock
from tests.support.scripted_model import calls, statements
from tests.support.telemetry import END, START, TAGS, runbook_text
from tests.web.pages import MARKUP, PHONE, card, dialog, press, submit
from whyset.store.jobs import Order


def verdict_keys(page):
    return card(page, "Verdicts").locator("tbody .key")


def test_a_link_from_a_chat_leads_through_signing_in_to_the_key_and_signing_out_ends_that(service, visit):
    run = service.finish(service.start("drop"))
    page = visit(f"/runs/{run}?key=fj-2", role=None)
    page.get_by_label("Token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("wrong, expired or revoked")
    page.get_by_label("Token").fill(f" {service.token('wang', 'viewer')} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="fj-2")).to_contain_text("In Cpu")
    expect(page.get_by_role("button", name=re.compile("Confirm|Rerun"))).to_have_count(0)
    page.keyboard.press("Escape")
    press(page, "Sign out")
    page.wait_for_url("**/signin")

    page.goto(f"/signin?next=//elsewhere.invalid/#token={service.token('wang', 'viewer')}")
    page.wait_for_url(f"{service.url}/")


def test_a_run_is_followed_live_then_filtered_explained_judged_exported_rerun_and_cancelled(service, visit):
    page = visit("/runs")
    press(page, "New run")
    dialog(page).get_by_label("Runbook", exact=True).select_option("drop")
    dialog(page).locator("[name=start]").fill(START)
    dialog(page).locator("[name=end]").fill(END)
    dialog(page).locator("[name=filters]").fill("ispp=移动")
    press(dialog(page), "Run")
    expect(dialog(page).get_by_role("alert")).to_contain_text("Did you mean isp?")
    dialog(page).locator("[name=filters]").fill("province＝福建，广东")
    press(dialog(page), "Run")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    expect(page.locator(".subtask[data-state=waiting]")).to_have_count(6)
    run = service.finish(page.url.rpartition("/")[2])

    expect(verdict_keys(page)).to_have_text(["fj-1", "fj-2", "gd-1", "gd-2"])
    expect(page.locator(".subtask[data-state=done]")).to_have_count(6)
    expect(page.locator(".stat", has_text="Checker")).to_contain_text("Agrees")
    expect(card(page, "Trace")).to_contain_text("Fetch Alerting first")
    page.get_by_role("button", name="Packet loss: 2").press("Enter")
    expect(verdict_keys(page)).to_have_text(["fj-1", "fj-2"])
    press(page, "pop")
    page.keyboard.press("Enter")
    expect(verdict_keys(page)).to_have_text(["fj-2", "fj-1"])

    press(page, "fj-1")
    expect(dialog(page).locator("section", has_text="Why not")).to_contain_text("Not in Cpu")
    expect(dialog(page)).to_contain_text("In Loss 8%")
    expect(dialog(page).locator("details", has_text="Loss")).to_contain_text(TAGS["Loss"])
    press(dialog(page), "Confirm")
    expect(dialog(page)).to_contain_text("Confirmed · li")
    press(dialog(page), "Change the causes")
    dialog(page).get_by_label("Packet loss").uncheck()
    dialog(page).get_by_label("Another cause").fill("Fibre cut")
    submit(page, "Save")
    page.keyboard.press("Escape")
    expect(card(page, "Verdicts")).to_contain_text("Corrected")
    judged = service.api.get(f"/runs/{run}/judgements").json()["items"]
    assert [each["causes"] for each in judged] == [["Packet loss"], ["Fibre cut"]]

    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "Planned upgrade" in download.value.path().read_text(encoding="utf-8-sig")
    press(page, "Rerun")
    press(page, "Cancel run")
    expect(page.get_by_text("This run was cancelled")).to_be_visible()
    assert run not in page.url


def test_an_unknown_tag_is_plain_on_a_phone_in_chinese_and_in_the_dark(service, visit):
    service.deploy("partial", Cpu="SELECT pop FROM no_such_table")
    run = service.finish(service.start("partial"))
    page = visit(f"/runs/{run}", locale="zh-CN", color_scheme="dark", **PHONE)
    expect(page.locator(".notice.warn", has_text="有标签未知")).to_be_in_viewport()
    expect(page.locator(".subtask[data-state=unknown]")).to_contain_text("Cpu")
    expect(card(page, "结论").locator("tr", has_text="fj-1")).to_contain_text("可能：Overload")
    assert page.evaluate("() => document.documentElement.scrollWidth") == 390

    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    press(page, "切换明暗主题")
    press(page, "English")
    expect(page.get_by_role("link", name="Overview")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_5000_keys_make_a_small_page_and_markup_in_them_stays_text(service, visit):
    alerting = f"SELECT if(number = 0, '{MARKUP}', concat('k', toString(number))), '{MARKUP}' FROM numbers(5000)"
    service.runbook("large", f'A: every POP in Alerting → "{MARKUP}"\n', Alerting=alerting)
    page = visit(f"/runs/{service.finish(service.start('large'))}")
    expect(page.get_by_text("1–50 of 5,000")).to_be_visible()
    assert page.locator("*").count() < 2_500
    page.get_by_label("Search").fill("k4999")
    expect(verdict_keys(page)).to_have_text(["k4999"])
    page.get_by_label("Search").fill("")
    press(card(page, "Verdicts"), MARKUP)
    expect(dialog(page).locator(".rule b")).to_have_text(MARKUP)
    expect(page.locator("main img, dialog img")).to_have_count(0)


def test_an_alert_fills_the_overview_and_a_key_can_be_taken(service, visit):
    now = datetime.now(UTC).isoformat()
    service.runbook("watch", Alerting="SELECT pop FROM pops WHERE pop != 'bj-1'", Loss="SELECT 'fj-1'")
    runs = service.api.post("/alerts", json={"runbook": "watch", "labels": {"alertname": "Dip"}, "starts_at": now})
    run = service.finish(*runs.json()["runs"])
    page = visit("/alerts")
    expect(page.locator("tr", has_text="Dip").get_by_role("link")).to_have_attribute("href", f"/runs/{run}")

    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("No worker or no beat is running")).to_be_visible()
    expect(card(page, "Manual review")).to_contain_text("fj-2, gd-2")
    bar = card(page, "Causes over time").get_by_role("link")
    expect(bar).to_have_attribute("aria-label", re.compile("Packet loss: 1.*Manual review: 2"))
    press(page, "移动 · 福建: 1 of 1 wrong")
    expect(dialog(page).get_by_role("link")).to_have_text(["fj-1"])
    page.keyboard.press("Escape")
    press(card(page, "Wrong now").locator("tr", has_text="gd-2"), "Take")
    expect(card(page, "Wrong now").locator("tr", has_text="gd-2")).to_contain_text("Release")
    service.api.post("/acknowledgements", json={"runbook": "watch", "keys": ["fj-1"]}).raise_for_status()
    press(card(page, "Wrong now").locator("tr", has_text="fj-1"), "Take")
    expect(dialog(page)).to_contain_text("setup has just taken fj-1")
    submit(page, "Take over")
    expect(card(page, "Wrong now").locator("tr", has_text="fj-1")).to_contain_text("li")

    page.context.set_offline(True)
    page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text("What you see is out of date").first).to_be_visible()


def test_an_edit_is_linted_kept_tried_saved_compared_and_rolled_back(service, visit):
    text = service.runbook("edited")
    service.finish(service.start("edited"))
    page = visit("/runbooks/edited")
    source = page.get_by_label("Runbook text")
    source.fill(text.replace("∩ Cpu", "∩ Cpuu"))
    expect(page.locator(".notice.bad")).to_contain_text("Did you mean Cpu?")
    expect(page.locator(".lines .bad")).to_contain_text("Cpuu")
    source.fill(edited := text.replace("Overload", "Hot"))
    page.reload()
    expect(source).to_have_value(edited)
    expect(page.locator(".beside code", has_text="Hot")).to_be_visible()

    page.get_by_role("tab", name="Rules").press("ArrowRight")
    page.get_by_label("Tag", exact=True).select_option("Loss")
    page.locator("[name=start]").fill(START)
    page.locator("[name=end]").fill(END)
    press(page, "Preview rows")
    expect(page.locator("tr", has_text="bj-1")).to_contain_text("8%")
    press(page, "Dry run")
    expect(page.get_by_text("Every query ran")).to_be_visible()
    page.get_by_role("tab", name="Backtest").click()
    press(page, "Run the backtest")
    expect(page.locator("tr", has_text="fj-2")).to_contain_text("Hot")

    press(page, "Save")
    submit(page, "Save")
    assert service.api.get("/runbooks/edited").json()["text"] == edited
    page.get_by_role("tab", name="Versions").click()
    expect(page.locator(".diff .good")).to_contain_text("Hot")
    press(page, "Roll back")
    submit(page, "Roll back")
    expect(source).to_have_value(text)


def test_a_second_tab_erases_no_unsaved_text_and_a_comment_is_saved(service, visit):
    text = service.runbook("tabs")
    first = visit("/runbooks/tabs")
    second = first.context.new_page()
    second.goto("/runbooks/tabs")
    expect(second.get_by_label("Runbook text")).to_have_value(text)
    first.get_by_label("Runbook text").fill(mine := text.replace("Overload", "Mine"))
    second.get_by_label("Runbook text").fill(commented := text.replace("key:", "# Ask the NOC first.\nkey:"))
    press(second, "Save")
    submit(second, "Save")
    assert service.api.get("/runbooks/tabs").json()["text"] == commented
    first.reload()
    expect(first.get_by_label("Runbook text")).to_have_value(mine)


def test_an_old_run_is_repeated_with_the_version_that_is_chosen(service, visit):
    text = service.runbook("mended")
    page = visit(f"/runs/{(run := service.finish(service.start('mended')))}")
    edit = {
        "text": text.replace("Overload", "Hot"),
        "expected_version": service.api.get(f"/runs/{run}").json()["version"],
    }
    live = service.api.put("/runbooks/mended", json=edit).json()["version"]
    page.reload()
    expect(page.get_by_role("button", name="Rerun with this old version")).to_be_visible()
    press(page, "Rerun with the live version")
    expect(page.get_by_role("button", name="Cancel run")).to_be_visible()
    assert service.api.post("/runs/last/cancel").json()["version"] == live


def test_two_peoples_edits_do_not_overwrite_each_other(service, visit):
    text = service.runbook("shared")
    page = visit("/runbooks/shared")
    page.get_by_label("Runbook text").fill(mine := text.replace("Overload", "Mine"))
    theirs = {"text": text.replace("Overload", "Theirs")}
    service.api.put(
        "/runbooks/shared", json=theirs | {"expected_version": service.api.get("/runbooks/shared").json()["version"]}
    )
    for _ in range(2):
        press(page, "Save")
        submit(page, "Save")
        expect(page.get_by_text("Someone changed this runbook")).to_be_visible()
        assert service.api.get("/runbooks/shared").json()["text"] == theirs["text"]
        page.reload()
    press(page, "My text should replace theirs")
    press(page, "Save")
    submit(page, "Save")
    assert service.api.get("/runbooks/shared").json()["text"] == mine


def test_a_new_runbook_starts_from_a_text_that_compiles_and_takes_a_pasted_prompt(service, visit):
    page = visit("/new-runbook")
    expect(page.get_by_text("Compiles", exact=True)).to_be_visible()
    press(page, "Save")
    press(dialog(page), "Save")
    page.get_by_role("link", name="Use my own prompt").click()
    page.wait_for_url("**/my-runbook%40li")
    page.get_by_label("Runbook text").fill("A: Alerting 中每个 POP → 待查")
    expect(page.locator(".beside code", has_text="待查")).to_be_visible()
    press(page, "Save")
    submit(page, "Save")
    assert service.api.get("/runbooks/my-runbook@li").json()["plan"]["causes"] == ["待查"]


def test_a_models_sql_marks_the_run_as_a_draft_until_it_is_reviewed_and_approved(service, visit, model):
    service.deploy("drafted", Cpu=TAGS["Cpu"].replace("cpu >", "cpu_pct >"))
    model({"column": "cpu"})
    page = visit(f"/runs/{service.finish(service.start('drafted'))}")
    expect(card(page, "Verdicts").locator("tr", has_text="fj-2")).to_contain_text("Provisional")
    expect(page.locator(".stat", has_text="Took")).to_contain_text("15 tokens")
    page.get_by_role("link", name="Review the draft").click()
    expect(dialog(page).locator(".diff .good")).to_contain_text("cpu > 90")
    before = service.api.get("/runbooks/drafted").json()
    press(dialog(page), "Approve")
    submit(page, "Approve")
    assert [service.api.get("/runbooks/drafted").json()["version"]] == before["drafts"]


def test_prose_reaches_the_model_only_when_asked_and_is_saved_as_a_draft(service, visit, model):
    text = service.runbook("prose", "∩ Loss → Old\n")
    model(statements([("Loss and Cpu", "Carrier")]))
    page = visit("/runbooks/prose")
    page.get_by_label("Runbook text").fill(text.replace("∩ Loss → Old", "POPs in Loss and in Cpu are Carrier"))
    press(page, "Have the model translate the prose")
    expect(page.locator(".beside", has_text="Prose").locator("code")).to_contain_text("Carrier")
    press(page, "Save")
    submit(page, "Save")
    press(dialog(page), "Approve")
    assert service.api.get("/runbooks/prose").json()["plan"]["causes"] == ["Old"]
    submit(page, "Approve")
    assert service.api.get("/runbooks/prose").json()["plan"]["causes"] == ["Carrier"]
    expect(page.get_by_text(re.compile("Unsaved|Someone changed"))).to_have_count(0)


def test_leads_stand_apart_from_the_verdicts_and_with_their_keys(service, visit):
    fleet = "SELECT concat('p', toString(number)) AS pop, if(number < 6, 'new', 'old') AS model FROM numbers(100)"
    traffic = f"SELECT pop, if(model = 'new', 300, 1000) AS seen, 1000 AS usual FROM ({fleet})"
    metric = f"metric:\n  name: traffic\n  actual: seen\n  expected: usual\n  sql: {traffic}"
    text = runbook_text("∩ Loss → Packet loss\n", metric, Alerting=f"SELECT pop FROM ({fleet}) WHERE model = 'new'")
    text = text.replace("name: drop", "name: leads").replace("SELECT pop, isp, province FROM pops", fleet)
    service.api.put("/runbooks/leads", json={"text": text}).raise_for_status()
    page = visit(f"/runs/{service.finish(service.start('leads'))}")
    expect(card(page, "Leads")).to_contain_text("6 of the 6 left have it, against 0 of 94 healthy")
    expect(card(page, "Leads")).to_contain_text("traffic 1,800, expected 6,000; 100% of the unexplained change")
    card(page, "Leads").get_by_role("button", name="p3").first.click()
    expect(dialog(page).locator("section", has_text="no rule or checker confirms")).to_contain_text("model = new")


def test_an_origin_shows_with_its_numbers_and_path(service, visit, shop):
    service.api.put("/runbooks/shop", json={"text": shop.fill(**shops.SLOW_DB).runbook()}).raise_for_status()
    run = service.api.post("/runs", json={"runbook": "shop", "end": shops.END.isoformat()}).json()["id"]
    first = card(visit(f"/runs/{service.finish(run)}"), "Leads").locator("tbody tr").first
    expect(first).to_contain_text(re.compile("began at db.*latency 4.*web → cart → db; strong lead"))


def test_a_question_gets_a_checked_table_and_its_thread_goes_on_after_a_reload(visit):
    page = visit("/ask", name="asker")
    page.get_by_label("Question").fill("run drop from 2026-03-01 08:00 to 2026-03-01 08:15")
    page.keyboard.press("Enter")
    expect(page.locator(".reply").get_by_text("Checked", exact=True)).to_be_visible()
    expect(page.locator(".reply > details")).to_contain_text("Run the runbook")
    page.get_by_role("link", name="New thread").click()
    card(page, "Threads").get_by_role("link").click()
    expect(page.locator(".reply tr", has_text="gd-1").first).to_contain_text("Planned upgrade")
    page.get_by_label("Question").fill("why is fj-1 not Overload?")
    press(page, "Send")
    expect(page.locator(".reply").nth(1)).to_contain_text("Cpu")
    threads = card(page, "Threads").get_by_role("link")
    expect(threads).to_have_count(1)

    page.reload()
    page.get_by_role("button", name="Go on from here in a new thread").first.click()
    expect(threads).to_have_count(2)
    expect(page.locator(".reply")).to_have_count(1)
    press(page, "Delete")
    press(dialog(page), "Delete")
    expect(threads).to_have_count(1)


def test_a_screenshot_goes_to_the_model_with_its_question(visit, model):
    scripted = model("It shows a console.")
    page = visit("/ask", name="looker")
    picture = {"name": "a.png", "mimeType": "image/png", "buffer": page.get_by_role("heading").first.screenshot()}
    page.get_by_label("Screenshots", exact=True).set_input_files(picture)
    page.get_by_label("Question").fill("what is this?")
    press(page, "Send")
    expect(page.locator(".reply")).to_contain_text("It shows a console.")
    assert "data:image/png;base64," in str(scripted.requests)


def test_a_table_of_alerts_is_polled_from_the_alerts_page(visit):
    page = visit("/alerts")
    press(page, "Poll for alerts")
    dialog(page).get_by_label("SQL").fill("SELECT 1 AS id, now() AS began, NULL AS ended, 'x' AS alertname WHERE 0")
    dialog(page).locator("button.primary").click()
    expect(card(page, "Tables that are polled")).to_contain_text("1m")


def test_a_models_action_waits_for_approval_and_markup_in_its_reply_stays_text(service, visit, model):
    def saved():
        return [each for each in service.api.get("/schedules").json()["items"] if each["every"] == "7h"]

    model(calls(("save_schedule", {"runbook": "drop", "every": "7h"})), f"Done {MARKUP} ![x](/x) [y](/y)")
    page = visit("/ask", name="approver")
    page.get_by_label("Question").fill("run drop every 7 hours")
    press(page, "Send")
    expect(page.locator(".notice.draft")).to_contain_text("every: 7h")
    page.reload()
    assert saved() == []
    press(page, "Approve")
    expect(page.locator(".answer p:not(.text)", has_text=MARKUP)).to_be_visible()
    expect(page.locator(".answer :is(img, a)")).to_have_count(0)
    assert len(saved()) == 1


def test_a_schedule_shows_its_next_times_and_is_paused_edited_and_deleted(service, visit):
    page = visit("/schedules")
    press(page, "New schedule")
    dialog(page).locator("[name=runbook]").select_option("drop")
    dialog(page).locator("[name=name]").fill("Morning")
    dialog(page).locator("[name=timezone]").fill("Asia/Shanghai")
    dialog(page).locator("[name=timing]").fill("30 9 * * *")
    expect(dialog(page).get_by_role("status")).to_contain_text("01:30")
    submit(page, "Save")
    row = page.locator("tr", has_text="Morning")
    expect(row).to_contain_text("01:30")
    press(row, "Pause")
    press(row, "Resume")
    expect(row.get_by_role("button", name="Pause")).to_be_visible()
    press(row, "Edit")
    [made] = [each for each in service.api.get("/schedules").json()["items"] if each["name"] == "Morning"]
    service.api.patch(f"/schedules/{made['id']}", json={"enabled": False}).raise_for_status()
    dialog(page).locator("[name=timing]").fill("2h")
    dialog(page).locator("[name=timezone]").fill("")
    submit(page, "Save")
    expect(row).to_contain_text(re.compile("Paused.*Every 2h"))
    assert [
        each["timezone"] for each in service.api.get("/schedules").json()["items"] if each["name"] == "Morning"
    ] == ["UTC"]
    press(row, "Delete")
    submit(page, "Delete")
    expect(row).to_have_count(0)


def test_an_admin_tests_a_destination_and_makes_and_revokes_a_token(service, visit):
    page = visit("/destinations", role="admin")
    with ChatMock("dingtalk") as chat:
        press(page, "New destination")
        for name, value in {"name": "NOC", "url": chat.url, "secret": chat.secret}.items():
            dialog(page).locator(f"[name={name}]").fill(value)
        submit(page, "Save")
        press(page, "Send a test")
        expect(card(page, "Delivery log").locator("tr", has_text="NOC")).to_contain_text("Sent")
    assert len(chat.messages) == 1
    press(page, "Delete")
    submit(page, "Delete")

    page.get_by_role("link", name="Tokens").click()
    press(page, "New token")
    dialog(page).locator("[name=name]").fill("zhao")
    press(dialog(page), "Create")
    headers = {"Authorization": f"Bearer {page.get_by_label('Token', exact=True).input_value()}"}
    assert service.api.get("/me", headers=headers).json() == {"name": "zhao", "role": "operator"}
    page.keyboard.press("Escape")
    press(page.locator("tr", has_text="zhao"), "Revoke")
    submit(page, "Revoke")
    assert service.api.get("/me", headers=headers).status_code == 401


def test_a_run_that_waits_with_its_caller_blames_no_worker(service, visit):
    store = service.services.store
    earlier = store.runs.find(service.finish(service.start("drop")))
    claim = store.jobs.reserve(
        Order(earlier.runbook, earlier.version, earlier.request, "mcp", None), timedelta(hours=1)
    )
    expect(visit(f"/runs/{claim.run.id}").get_by_text("Waiting for other runs to finish.")).to_be_visible()
    store.jobs.cancel(claim.run.id)
