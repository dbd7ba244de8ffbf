import subprocess
import sys
from pathlib import Path

import pytest

from whyset.common.errors import InputError
from whyset.llm.client import ModelClient
from whyset.llm.settings import ModelSettings


def test_there_is_no_default_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
    monkeypatch.setenv("LLM_MODEL", "m")
    assert not ModelSettings.load().configured
    with pytest.raises(InputError, match=r"needs a model\. Set LLM_BASE_URL\. Add LLM_API_KEY"):
        ModelClient()


def test_a_dotenv_file_as_people_write_it_is_read():
    lines = [
        'LLM_BASE_URL=" http://user:hunter2@models.invalid/v1/chat/completions/ "',
        "LLM_MODEL=big",
        'LLM_API_KEY=" key "',
        "LLM_FALLBACK_MODEL=small",
        'LLM_EXTRA_BODY={"enable_thinking": false}',
        "LLM_MASK_COLUMNS=client_ip, email，phone",
        r"LLM_MASK_PATTERNS=[0-9]{1,3}\.\d+",
    ]
    Path(".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    settings = ModelSettings.load()
    first, spare = settings.targets()
    assert (first.host, first.base_url.rpartition("/")[2]) == ("models.invalid", "v1")
    assert (spare.api_key.get_secret_value(), spare.extra_body) == ("key", {"enable_thinking": False})
    assert settings.mask_columns == ("client_ip", "email", "phone")
    assert [pattern.pattern for pattern in settings.mask_patterns] == [r"[0-9]{1,3}\.\d+"]
    assert "hunter2" not in f"{settings!r} {first!r}"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LLM_BASE_URL", "localhost:11434"),
        ("LLM_API_KEY", "密钥"),
        ("LLM_EXTRA_BODY", "{thinking: off}"),
        ("LLM_MASK_PATTERNS", "(unclosed"),
        ("LLM_MASK_PATTERNS", r'["\d+"]'),
        ("LLM_BUDGET_STEPS", "-5"),
        ("LLM_FALLBACK_BASE_URL", "http://models.invalid/v1"),
    ],
)
def test_a_wrong_setting_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name) as raised:
        ModelSettings.load()
    assert f" {value}" not in str(raised.value)


def test_the_sdk_is_not_loaded_until_a_model_is_called():
    code = "import sys, whyset.llm.loop; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
