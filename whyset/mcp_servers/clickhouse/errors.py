"""ClickHouse's failures, in words that let a model fix them."""

import re

from whyset.mcp_servers.errors import Kind, QueryError, refusal

_MAX_MESSAGE = 1_500
_NARROW = "Filter on the table's sorting key, shorten the time range or aggregate more coarsely."
_SEE_COLUMNS = "Call describe_table to see the columns and their types."
_SEE_TABLES = "Call list_databases and list_tables to see what exists."
_RETRY = "Nothing is wrong with the query: try again shortly."
_CREDENTIALS = "Check CLICKHOUSE_USER, CLICKHOUSE_PASSWORD and CLICKHOUSE_ROLE."
_PARAMS = "Give each {name:Type} placeholder a value of that type in params."

# ClickHouse's error codes, by what the caller should do. Any other code is a fault in the query.
_ADVICE: list[tuple[set[int], Kind, str]] = [
    ({62}, "query", "Fix the syntax at that position: the dialect is ClickHouse SQL."),
    ({8, 10, 16, 47}, "query", _SEE_COLUMNS),
    ({43, 53, 386}, "query", f"Convert the value with a function such as toString. {_SEE_COLUMNS}"),
    ({60, 81}, "query", _SEE_TABLES),
    ({184}, "query", "An alias hides a column of the same name, even in WHERE: give the aggregate another name."),
    ({215}, "query", "Add the column to GROUP BY, or wrap it in an aggregate such as any()."),
    ({456, 457}, "query", _PARAMS),
    ({158, 173, 191, 229, 241, 307, 396}, "limit", _NARROW),
    ({159, 160}, "timeout", _NARROW),
    ({3, 32, 202, 203, 209, 210, 236, 242, 279, 297, 369, 394, 439, 745, 999}, "transient", _RETRY),
    ({201}, "limit", "The account's quota is spent until its interval ends."),
    ({192, 193, 194, 195, 511, 512, 516}, "unavailable", _CREDENTIALS),
]
_REFUSED_BY_CLICKHOUSE = {
    164: ("readonly", "Only reading is allowed, and this account may not change settings."),
    291: ("grants", _SEE_TABLES),
    452: ("settings", "Remove the SETTINGS clause."),
    497: ("grants", _SEE_TABLES),
}


def explain(failure: str) -> QueryError:
    """Classify what the driver or the engine said."""
    if found := re.search(r"Code: (\d+)\. (?:DB::\w+: (?:Code: \d+\. )?)*(.*)", failure, re.DOTALL):
        return _from_clickhouse(int(found[1]), _tidy(found[2]))
    if found := re.search(r"ClickHouse exception, code: (\d+)", failure):
        return _from_clickhouse(int(found[1]), _tidy(failure))
    if found := re.search(r"HTTP status (\d+)", failure):
        return _from_status(int(found[1]))
    if "SSL" in failure and "EOF" not in failure:
        advice = "Check CLICKHOUSE_SECURE (false for plain HTTP), CLICKHOUSE_PORT and CLICKHOUSE_CA_CERT."
        reason = re.search(r"\[(?:SSL|X509)[^]]*\][^(]*", failure)
        return QueryError("unavailable", f"TLS with ClickHouse failed. {reason[0] if reason else ''}{advice}")
    if "Read timed out" in failure:
        return QueryError("timeout", f"ClickHouse sent nothing within CLICKHOUSE_SEND_RECEIVE_TIMEOUT. {_NARROW}")
    return QueryError(
        "transient",
        "The connection to ClickHouse failed. Try again shortly; if it lasts, check that the server is up at "
        "CLICKHOUSE_HOST and CLICKHOUSE_PORT.",
    )


def timed_out(seconds: float) -> QueryError:
    return QueryError("timeout", f"The query timed out after {seconds:g} seconds and was stopped. {_NARROW}")


def _from_clickhouse(code: int, message: str) -> QueryError:
    if code in _REFUSED_BY_CLICKHOUSE:
        policy, advice = _REFUSED_BY_CLICKHOUSE[code]
        return refusal(policy, f"{message} {advice}")
    for codes, kind, advice in _ADVICE:
        if code in codes:
            return QueryError(kind, f"{message} {advice}", code=code)
    return QueryError("query", f"{message} Correct the query and send it again.", code=code)


def _from_status(status: int) -> QueryError:
    said = f"ClickHouse, or a proxy before it, answered HTTP {status}."
    if status in (408, 429) or status >= 500:
        return QueryError("transient", f"{said} {_RETRY}")
    if status in (413, 414):
        return QueryError("limit", f"{said} Send a shorter query or smaller params.")
    if status in (401, 403):
        return QueryError("unavailable", f"{said} {_CREDENTIALS}")
    return QueryError("unavailable", f"{said} Check CLICKHOUSE_PORT (the HTTP port) and CLICKHOUSE_PROXY_PATH.")


def _tidy(message: str) -> str:
    """Drop what can't help: the server's version and address, and the middle of a long echo of the query."""
    message = re.split(r" \(version \d| \(for url |,? Stack trace", message)[0]
    message = message.replace("\n FORMAT Native", "").replace(" FORMAT Native", "").strip()
    if len(message) > _MAX_MESSAGE:
        return f"{message[: _MAX_MESSAGE - 300]} … {message[-300:]}"
    return message
