"""People's names and text, as they must stand in SQL."""

from sqlglot import exp


def identifier(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("clickhouse")


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("clickhouse")
