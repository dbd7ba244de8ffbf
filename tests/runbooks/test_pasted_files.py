"""Runbooks, examples and facts as they come out of other programs."""

import json
import re
from pathlib import Path

import pytest
import yaml

from tests.runbooks.test_reader import TEXT, meaning
from whyset.common.errors import InputError
from whyset.runbooks.examples import parse_examples, read_json
from whyset.runbooks.library import Library
from whyset.runbooks.reader import parse_runbook, read_runbook

EXAMPLES = """\
tests:
  - name: two keys
    facts:
      Alerting: [a, b]  # both
      Loss: {b: lost 5%, host:80: down}
    verdicts:
      a: [Needs review]
"""
FACTS = {"Alerting": {"福建-1": "out down"}, "Loss": ["福建-1"]}
PASTES = {
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "full-width spaces": lambda text: text.replace(" ", "\u3000"),
    "zero-width spaces": lambda text: "\u200b" + text.replace("\n", "\u200b\n\u200e"),
    "a block quotation": lambda text: re.sub("(?m)^", "> ", text),
    "a code fence": lambda text: f"````text\r\n{text}\r\n````",
    "tabs": lambda text: text.replace("  ", "\t"),
}


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


@pytest.mark.parametrize("paste", PASTES.values(), ids=PASTES)
def test_a_pasted_file_means_the_same(paste):
    saved("drop.md", paste(TEXT))
    assert meaning(Library(Path()).named("drop")) == meaning(parse_runbook(TEXT))
    assert parse_examples(paste(EXAMPLES), "x") == parse_examples(EXAMPLES, "x")
    assert read_json(saved("facts.json", paste(json.dumps(FACTS, indent=2, ensure_ascii=False)))) == FACTS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Tags", "## 1. Tags 标签"),
        ("## Rules", "＃＃ 二、规则 (Rules)"),
        ("### Alerting\nTraffic fell.", " ###1. Alerting - Traffic fell."),
        ("name: drop", "name: “drop”"),
        ("key: pop", "key:pop"),
        ("{KW: on}", "{“KW”：“on”}"),
        ("[{alertname: Drop}]", "\n  - {alertname：Drop}"),
    ],
)
def test_other_ways_to_type_a_runbook(old, new):
    assert meaning(parse_runbook(TEXT.replace(old, new))) == meaning(parse_runbook(TEXT))


def test_odd_characters_stay_where_they_are_meant():
    text = TEXT.replace("FROM drops", "FROM drops WHERE a = '\u3000'")
    runbook = parse_runbook(text.replace("key: pop", "causes: {On: {action：先切流，再扩容，owner：NOC}}"))
    assert runbook.tag("Alerting").sql.endswith("'\u3000'")
    assert (runbook.causes["On"].action, runbook.causes["On"].owner) == ("先切流，再扩容", "NOC")
    assert read_json(saved("facts.json", '{"a\xa0b": "\\u200b"}')) == {"a\xa0b": "\u200b"}


@pytest.mark.parametrize(
    ("old", "new"), [(", ", "，"), ("a, b", "“a”、“b”"), ("{b: ", "{b："), ("{b: ", "{b:"), ("[a, b]", "【a，b】")]
)
def test_examples_typed_on_a_chinese_keyboard(old, new):
    (example,) = parse_examples(EXAMPLES.replace(old, new), "x")
    assert example.facts == {"Alerting": ["a", "b"], "Loss": {"b": "lost 5%", "host:80": "down"}}


def test_examples_that_a_program_wrote_are_read_exactly():
    example = {"name": "x", "facts": {"A": {"福建：1": "入向\n带宽：100"}}, "verdicts": {"福建：1": ["丢包：运营商"]}}
    (read,) = parse_examples(yaml.safe_dump({"tests": [example]}, allow_unicode=True), "x")
    assert read.model_dump(exclude_unset=True) == example


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (TEXT.replace("∩", "&").replace("→", "->").encode("utf-16-le"), "not text in"),
        (TEXT.encode() + b"\xff", "not text in"),
        (
            TEXT.replace("```sql\n", "").replace("```\n", ""),
            "drop.md:16:1: error: The SQL of Alerting has no code fence",
        ),
        (TEXT.replace("Asia/Shanghai", "UTC+8"), "such as Asia/Shanghai"),
        (TEXT.replace("{KW: on}", "\nKW: on"), "indent it"),
        (TEXT.replace("Why traffic fell.", r'"\U99999999"'), "no character"),
        (TEXT.replace("Why traffic fell.", r'"\ud800"'), "no character"),
    ],
    ids=range(7),
)
def test_a_runbook_in_the_folder_that_cannot_be_read_names_the_cause(content, said):
    saved("drop.md", content)
    with pytest.raises(InputError, match=said):
        Library(Path()).named("drop")


def test_a_fault_in_a_catalogue_is_placed_there():
    saved("tags.md", "### Cpu\n\nSELECT pop FROM hosts\n")
    with pytest.raises(InputError, match=r"^tags\.md:3:1: error: The SQL of Cpu"):
        read_runbook(saved("drop.md", TEXT.replace("key: pop", "catalogue: tags.md")))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"A": ["a",]}', "comma stands before a closing bracket"),
        ("{“A”: []}", "it has “ here"),
        ("{'A': []}", "straight double quotes"),
        ('{"A"：[]}', "full-width"),
        ('// note\n{"A": []}', "no comments"),
        (" ", "empty"),
    ],
)
def test_facts_that_are_not_json_name_the_mark(text, said):
    with pytest.raises(InputError, match=said):
        read_json(saved("facts.json", text))


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_a_runbook_from_windows_is_found_and_read(encoding):
    saved("other-name.md", TEXT)
    clean = Library(Path()).named("drop")
    saved("other-name.md", TEXT.encode(encoding))
    assert Library(Path()).named("drop") == clean
