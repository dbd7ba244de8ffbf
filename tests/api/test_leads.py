from tests.support.shop import END, SLOW_DB


def finished(client, started):
    client.get(f"/api/v1/runs/{started.json()['id']}/events")
    return client.get(f"/api/v1/runs/{started.json()['id']}").json()["result"]


def test_a_lead_is_adopted_and_approved(shop, runbooks, working, admin, viewer):
    (runbooks / "shop.md").write_text(shop.fill(**SLOW_DB).runbook())
    result = finished(admin, admin.post("/api/v1/runs", json={"runbook": "shop", "end": END.isoformat()}))
    assert (result["leads"][0]["key"], result["leads"][0]["since"]) == ("db", "2026-03-04T11:48:00Z")
    run = f"/api/v1/runs/{result['run']}"
    assert "LLM_BASE_URL" in admin.post(f"{run}/rerun", json={"investigate": True}).json()["error"]
    assert viewer.post(f"{run}/adoptions", json={}).status_code == 403
    adoption = admin.post(f"{run}/adoptions", json={"cause": "Slow backend"}).json()
    assert admin.post(f"/api/v1/versions/{adoption['version']}/approve").is_success
    again = finished(admin, admin.post(f"{run}/rerun", json={"version": "live"}))
    assert (again["verdicts"]["web"]["causes"], again["leads"]) == (["Slow backend"], [])
