import json
import re

from whyset.web.pages import FOLDER

CHINESE = json.loads((FOLDER / "zh.json").read_text(encoding="utf-8"))


def test_every_text_has_its_chinese_and_no_chinese_is_left_over():
    sources = [path.read_text(encoding="utf-8") for kind in ("js", "html") for path in FOLDER.parent.rglob(f"*.{kind}")]
    assert {text for source in sources for text in re.findall(r'\bt\(\s*"([^"]+)"', source)} == CHINESE.keys()


def test_a_translation_keeps_its_placeholders():
    for english, chinese in CHINESE.items():
        assert sorted(re.findall(r"\{\w+\}", english)) == sorted(re.findall(r"\{\w+\}", chinese)), english
