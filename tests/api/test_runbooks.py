from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.telemetry import END, RULES, START, runbook_text

DROP = "/api/v1/runbooks/drop"


def renamed(cause):
    return runbook_text(RULES.replace("Overload", cause))


def live(client, address=DROP):
    return client.get(address).json()["version"]


def version_run(client, runbook="drop"):
    return client.post("/api/v1/runs", json={"runbook": runbook}).json()["version"]


@pytest.fixture
def draft(viewer, services):
    base = live(viewer)
    releases = services.releases
    return releases.offer(releases.live("drop").runbook.with_sql("Cpu", "SELECT pop FROM pops", "some-model"), base)


def test_an_edited_file_goes_live_and_a_broken_edit_keeps_the_last_good_version(operator, runbooks):
    first = live(operator)
    (runbooks / "drop.md").write_text(renamed("Too hot"), encoding="utf-8")
    second = version_run(operator)
    assert second != first
    assert "Too hot" in operator.get(DROP).json()["plan"]["causes"]

    for broken in (runbook_text("A: Alerting ∩ Nope → X"), "---\nname: [drop\n---\n"):
        (runbooks / "drop.md").write_text(broken, encoding="utf-8")
        listing = operator.get("/api/v1/runbooks")
        assert [(each["file"], each["problems"][0]["severity"]) for each in listing.json()["broken"]] == [
            ("drop.md", "error")
        ]
        assert str(runbooks) not in listing.text
        assert version_run(operator) == second
        assert "whyset_runbook_files_broken 1.0" in operator.get("/metrics").text


def test_an_edit_of_a_catalogue_makes_a_new_version_and_a_prompt_may_use_all_its_tags(operator, runbooks):
    catalogue = "### Shared\n```sql\nSELECT {}\n```\n### Spare\n```sql\nSELECT 'b'\n```\n"
    (runbooks / "tags.md").write_text(catalogue.format("'a'"), encoding="utf-8")
    (runbooks / "drop.md").write_text(runbook_text("A: Alerting ∩ Shared → X", "catalogue: tags.md"), encoding="utf-8")
    first = live(operator)
    (runbooks / "tags.md").write_text(catalogue.format("'c'"), encoding="utf-8")
    assert live(operator) != first
    report = operator.post("/api/v1/plan", json={"runbook": "drop", "rules": "A: Alerting ∩ Spare → Y"}).json()
    assert (report["ok"], report["tags"]) == (True, ["Alerting", "Spare"])


def test_of_several_edits_made_on_one_version_just_one_is_saved(client_for, viewer):
    base = live(viewer)
    editors = [client_for("operator", name) for name in ("a", "b", "c", "d")]

    def edit(number):
        return editors[number].put(DROP, json={"text": renamed(f"Cause {number}"), "expected_version": base})

    with ThreadPoolExecutor(4) as pool:
        statuses = [reply.status_code for reply in pool.map(edit, range(4))]
    assert sorted(statuses) == [200, 409, 409, 409]
    assert viewer.get(DROP).json()["text"] == renamed(f"Cause {statuses.index(200)}")
    assert editors[0].put(DROP, json={"text": renamed("Blind")}).status_code == 409


def test_a_new_runbook_is_saved_under_its_own_name_only_and_errors_come_by_line(operator):
    text = runbook_text().replace("name: drop", "name: 带宽")
    assert operator.put("/api/v1/runbooks/other", json={"text": text}).status_code == 422
    wrong = operator.put("/api/v1/runbooks/带宽", json={"text": text.replace("∩ Loss", "∩ Los")})
    line = wrong.json()["problems"][0]["line"]
    assert (wrong.status_code, "∩ Loss" in text.split("\n")[line - 1]) == (422, True)
    saved = operator.put("/api/v1/runbooks/带宽", json={"text": text}).json()
    assert (saved["state"], saved["version"]) == ("live", version_run(operator, "带宽"))


def test_a_variant_leaves_the_runbook_alone_and_is_its_owners(client_for, operator, admin):
    base, li = live(operator), client_for("operator", "li")
    saved = li.put(f"{DROP}/variant", json={"rules": "A: Alerting ∩ Cpu → Hot"}).json()
    assert (saved["name"], saved["state"], live(li)) == ("drop@li", "live", base)
    assert li.get(f"{DROP}@li").json()["text"] == "A: Alerting ∩ Cpu → Hot"
    assert li.get(f"/api/v1/versions/{saved['version']}").json()["review"]["live_version"] == saved["version"]
    facts = {"Alerting": ["a"], "Cpu": ["a"]}
    assert list(li.post("/api/v1/check", json={"runbook": "drop@li", "facts": facts}).json()["causes"]) == ["Hot"]
    assert operator.post(f"{DROP}@li/retire").status_code == 403
    assert admin.post(f"{DROP}@li/retire").status_code == 200


def test_a_draft_goes_live_only_when_approved_and_every_act_is_on_record(draft, operator, viewer, runbooks):
    base = version_run(operator)
    assert viewer.get(DROP).json()["drafts"] == [draft]
    assert "+SELECT pop FROM pops" in viewer.get(f"/api/v1/versions/{draft}").json()["review"]["diff"]
    assert viewer.post(f"/api/v1/versions/{draft}/approve").status_code == 403
    assert operator.post(f"/api/v1/versions/{draft}/approve", json={"note": "read it"}).status_code == 200
    assert version_run(operator) == draft

    assert operator.post(f"{DROP}/rollback", json={"expected_version": draft}).json()["version"] == base
    assert operator.post(f"{DROP}/rollback", json={"expected_version": draft}).status_code == 409
    assert version_run(operator) == base
    first = viewer.get("/api/v1/audit", params={"limit": 3}).json()
    rest = viewer.get("/api/v1/audit", params={"after": first["next"]}).json()
    assert [(act["kind"], act["actor"], act["note"]) for act in first["items"] + rest["items"]] == [
        ("rollback", "operator", ""),
        ("approve", "operator", "read it"),
        ("draft", "some-model", ""),
        ("file", "drop.md", ""),
    ]
    states = [(each["version"], each["state"]) for each in viewer.get(f"{DROP}/versions").json()["items"]]
    assert states == [(draft, "approved"), (base, "live")]


def test_a_rejected_draft_is_gone_and_a_retired_runbook_does_not_run(draft, operator):
    operator.post(f"/api/v1/versions/{draft}/reject")
    operator.post(f"{DROP}/retire")
    assert [(each["version"], each["drafts"]) for each in operator.get("/api/v1/runbooks").json()["items"]] == [
        (None, [])
    ]
    assert operator.post("/api/v1/runs", json={"runbook": "drop"}).status_code == 404


def test_lint_finds_wrong_sql_only_in_a_dry_run_and_makes_nothing_live(operator):
    base, body = live(operator), {"text": runbook_text(Cpu="SELECT nope FROM pops"), "start": START, "end": END}
    assert operator.post("/api/v1/plan", json=body).json()["ok"]
    report = operator.post("/api/v1/plan", json=body | {"dry_run": True}).json()
    assert (report["ok"], [each["code"] for each in report["problems"]]) == (False, ["dry-run"])
    assert not operator.post("/api/v1/plan", json={"text": "no runbook"}).json()["ok"]
    assert live(operator) == base


def test_a_caller_cannot_make_the_server_read_outside_the_runbooks_folder(operator, runbooks, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text(runbook_text(Private="SELECT 1"), encoding="utf-8")
    (runbooks / "link.md").symlink_to(tmp_path / "catalogue.md")
    for path in (tmp_path / "catalogue.md", runbooks / "notes.txt", runbooks / "tags.md"):
        path.write_text("### Private\n```sql\nSELECT 1\n```\n", encoding="utf-8")

    def lint(catalogue):
        text = runbook_text("A: Alerting ∩ Private → X", f"catalogue: {catalogue}")
        return operator.post("/api/v1/plan", json={"text": text}).json()

    assert lint("tags.md")["ok"]
    for name in ("../catalogue.md", tmp_path / "catalogue.md", "link.md", "notes.txt", "../missing.md"):
        assert [each["message"] for each in lint(name)["problems"]] == [
            f"“{name}” is not a Markdown file in the runbooks folder."
        ]
    for name in ("../outside.md", "outside.md", "../outside"):
        assert operator.post("/api/v1/runs", json={"runbook": name}).status_code == 404
