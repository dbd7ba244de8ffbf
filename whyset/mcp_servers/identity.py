"""Who is calling a tool."""

from mcp.server.mcpserver import Context

# The transport's gate puts the caller's name in the ASGI scope under this key. A client can't write there.
CALLER_KEY = "whyset.caller"


def caller_of(ctx: Context) -> str:
    """The name that authentication gave the caller; "local" over stdio or in process."""
    request = ctx.request_context.request
    return "local" if request is None else str(request.scope.get(CALLER_KEY, "anonymous"))


def client_of(ctx: Context) -> str | None:
    """What the MCP client calls itself."""
    params = ctx.session.client_params
    return params.client_info.name[:100] if params else None
