"""The manual's requests, sent as they are written to the service on the demo."""

import hmac
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import yaml

from tests.support.chat_mocks import ChatMock
from tests.support.services import wait_for

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (DOCS / f"{page}.md").read_text(encoding="utf-8"))


def test_the_manuals_requests_work_on_the_demo(launch, connect, program, cleanup):
    program("curl")
    token = "a-token-for-the-manuals-examples"
    service = launch("serve", "--demo", "--port", "0", WHYSET_API_TOKEN=token)
    url, client = service.url(), connect(service, token)

    def run(script):
        script = re.sub(r"(http://127\.0\.0\.1|localhost):8000", url, script).replace(
            "curl ", "curl -sS --fail-with-body "
        )
        settings = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
        settings |= {"TOKEN": token, "WHYSET_PUBLIC_URL": url, "URL": url}
        done = subprocess.run(["bash", "-ec", script], env=os.environ | settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "event: end" in run(examples("api", "sh")[0].replace("whyset serve --demo &", ""))
    assert "next_times" in run(examples("schedules-and-alerts", "sh")[0])
    alert = examples("schedules-and-alerts", "json")[0]
    assert client.post("/api/v1/alerts", content=alert, headers={"Content-Type": "application/json"}).json()["runs"]
    assert yaml.safe_load(examples("schedules-and-alerts", "yaml")[1])["receivers"][0]["webhook_configs"]

    bot = cleanup.enter_context(ChatMock("dingtalk"))
    add, _, test = examples("notifications", "sh")[0].rpartition("curl -X")
    made = yaml.safe_load(run(re.sub(r"https://oapi[^\"]+", bot.url, add).replace("SEC…", bot.secret)))
    sent = yaml.safe_load(run(f"curl -X{test}".replace("/ID/", f"/{made['id']}/")))
    # It may have to wait behind the messages about that alert.
    wait_for(lambda: client.get(f"/api/v1/deliveries/{sent['id']}").json()["state"] == "sent", 120, pause=0.5)

    hook = cleanup.enter_context(ChatMock("webhook"))
    given = {"name": "hook", "kind": "webhook", "url": hook.url, "secret": hook.secret}
    client.post(f"/api/v1/destinations/{client.post('/api/v1/destinations', json=given).json()['id']}/test")
    got = wait_for(lambda: hook.messages)[0]
    names = {"hmac": hmac, "time": time, "headers": got.headers, "secret": hook.secret, "raw_body": got.body}
    exec(examples("notifications", "python")[0], names)
    assert (names["is_ours"], names["is_fresh"]) == (True, True)
