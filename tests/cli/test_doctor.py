from pathlib import Path

from tests.support.telemetry import runbook_text
from whyset.bootstrap import Services


def test_doctor_makes_no_file_live(whyset):
    def checked():
        (check,) = whyset("doctor", "--only", "runbooks", "--json").json["checks"]
        with Services() as services:
            return check["state"], check["message"], len(services.releases.lineage("drop").acts)

    Path("runbooks").mkdir()
    Path("runbooks/drop.md").write_text(runbook_text(), encoding="utf-8")
    assert checked() == ("ok", "1 ready, and live once used or served: drop.", 0)
    with Services() as services:
        services.releases.sync()
    Path("runbooks/drop.md").write_text(runbook_text("A: Alerting ∩ Cpu → Stale"), encoding="utf-8")
    assert checked() == ("ok", "1 live: drop.", 1)
