import anyio
import pytest
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError

from whyset.mcp_servers.errors import QueryError


@pytest.mark.anyio
async def test_a_closed_connection_is_a_passing_fault_unless_the_call_was_cancelled(services, monkeypatch):
    scope = anyio.CancelScope()

    async def close(_client, _tool, arguments):
        if arguments["cancel"]:
            scope.cancel()
        raise ConnectionClosedError(code=-32000, message="Connection closed")

    monkeypatch.setattr(Client, "call_tool", close)
    with pytest.raises(QueryError) as raised:
        await services.source.call("run_query", {"cancel": False})
    with scope:
        await services.source.call("run_query", {"cancel": True})
    assert (raised.value.kind, scope.cancelled_caught) == ("transient", True)
