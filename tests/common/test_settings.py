from pathlib import Path

import pytest

from whyset.common.errors import InputError
from whyset.common.redaction import Redactor
from whyset.common.settings import HomeSettings, Settings
from whyset.llm.settings import ModelSettings
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings


def save(text, encoding="utf-8"):
    Path(".env").write_bytes(text.encode(encoding))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffWHYSET_API_TOKEN=s3cret\r\n",
        "export WHYSET_API_TOKEN='s3cret'",
        '\n  whyset_api_token = "s3cret"  # ours\n',
        "WHYSET_API_TOKEN\u3000=\u3000s3cret\xa0",
        'WHYSET_API_TOKEN=s3cret\nWHYSET_MCP_URL=\nWHYSET_DATABASE_URL=""\nWHYSET_MCP_TOKEN= # none\n',
        "# WHYSET_API_TOKEN: old\nset OTHER=“x”\nWHYSET_API_TOKEN=s3cret",
    ],
)
def test_an_env_file_as_people_save_it(text):
    save(text)
    settings = Settings.load()
    assert settings.api_token.get_secret_value() == "s3cret"
    assert (settings.mcp_url, settings.database_url, settings.mcp_token) == (None, None, None)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("set WHYSET_API_TOKEN=s3cret", "can't be read"),
        ("$env:WHYSET_API_TOKEN='s3cret'", "can't be read"),
        ("WHYSET_API_TOKEN: s3cret", "can't be read"),
        ("WHYSET_API_TOKEN＝s3cret", "can't be read"),
        ('WHYSET_API_TOKEN="s3cret', "can't be read"),
        ('WHYSET_API_TOKEN="s3cret\nLLM_MODEL=x"', "opens a quotation"),
        ("WHYSET_API_TOKEN=“s3cret”", "stands in curly quotes"),
        ("WHYSET_API_TOKEN=s3cret\u200b", "holds an invisible character"),
        ("\u200bWHYSET_API_TOKEN=s3cret", "has an invisible character"),
        (r'WHYSET_RUNBOOKS="C:\new\s3cret"', "has a backslash"),
    ],
)
def test_a_line_that_would_be_lost_or_misread_is_named_without_its_value(line, said):
    save(f"# settings\n\n{line}\n")
    with pytest.raises(InputError, match=rf"^\.env:3: WHYSET_\w+ {said}") as raised:
        Settings.load()
    assert "s3cret" not in str(raised.value)
    assert HomeSettings.load().home.name == "home"


@pytest.mark.parametrize(("group", "name"), [(ClickHouseSettings, "CLICKHOUSE_HOST"), (ModelSettings, "LLM_MODEL")])
def test_every_group_checks_its_own_lines(group, name):
    save(f"{name}：x")
    with pytest.raises(InputError, match=name):
        group.load()


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_an_env_file_from_windows_is_read_and_its_secrets_are_struck_out(encoding):
    save("WHYSET_API_TOKEN=数据\r\nLLM_API_KEY=密码s3cret\r\n", encoding)
    assert Settings.load().api_token.get_secret_value() == "数据"
    assert Redactor().clean("密码s3cret") == "***"


@pytest.mark.parametrize("encoding", ["utf-16-le", "latin-1"])
def test_another_encoding_is_named(encoding):
    save("# é\nWHYSET_API_TOKEN=x", encoding)
    with pytest.raises(InputError, match="not text in UTF-8"):
        Settings.load()
