"""Uses an installed whyset by each way in. `.ci/wheel` runs this with the clean venv's Python, in an empty folder."""

import asyncio
import json
import re
import subprocess
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

import whyset

SOURCE, INSTALLED = Path(__file__).parents[1] / "whyset", Path(whyset.__file__).parent


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def run(*arguments):
    return subprocess.run(["whyset", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def use_service():
    with subprocess.Popen(["whyset", "serve", "--demo", "--port", "0"], stdout=subprocess.PIPE, text=True) as serve:
        try:
            url = next(found[1] for line in serve.stdout if (found := re.search(r"(http://\S+)/signin", line)))
            token = (Path.home() / ".whyset/first-token").read_text().strip()
            with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60) as client:
                static = re.search(r'"(/static/\w+)/', client.get("/signin").raise_for_status().text)[1]
                for asset in files_in(SOURCE / "web/static"):
                    client.get(f"{static}/{asset}").raise_for_status()
                address = (
                    f"/api/v1/runs/{client.post('/api/v1/runs', json={'runbook': 'pop-error-spike'}).json()['id']}"
                )
                client.get(f"{address}/events")
                assert client.get(address).json()["result"]["status"] == "diagnosed"
        finally:
            serve.terminate()


async def use_mcp():
    async with Client(stdio_client(StdioServerParameters(command="whyset", args=["mcp"]))) as client:
        reply = await client.call_tool("diagnose", {"runbook": "my-runbook"})
    assert reply.structured_content["status"] == "diagnosed", reply


assert INSTALLED != SOURCE
assert not (missing := files_in(SOURCE) - files_in(INSTALLED)), f"The wheel lacks {missing}"
assert json.loads(run("demo", "--json"))["status"] == "diagnosed"
use_service()
run("init")
asyncio.run(use_mcp())
print("The wheel works.")
