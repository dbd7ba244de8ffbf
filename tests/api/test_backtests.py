from tests.support.telemetry import RULES, run, runbook_text


def test_two_versions_are_compared_over_stored_runs(operator, viewer, services, runbooks):
    (old,) = operator.get("/api/v1/runbooks/drop/versions").json()["items"]
    run(services)
    (runbooks / "drop.md").write_text(runbook_text(RULES.replace("; ∩ Cpu → Overload", "")))
    services.releases.sync()
    new = operator.get("/api/v1/runbooks/drop/versions").json()["items"][0]

    outcome = operator.post("/api/v1/backtests", json={"version": new["version"]}).json()
    assert (outcome["old"]["version"], [change["key"] for change in outcome["changes"]]) == (old["version"], ["fj-2"])
    assert viewer.get(f"/api/v1/versions/{old['version']}").json()["review"]["backtest"]["changed"] == 1
    assert viewer.post("/api/v1/backtests", json={"version": new["version"]}).status_code == 403
    refused = operator.post("/api/v1/backtests", json={"version": new["version"], "start": "soon"})
    assert (refused.status_code, "start" in refused.text) == (422, True)
