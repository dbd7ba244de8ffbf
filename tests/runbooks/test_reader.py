import pytest

from whyset.common.errors import InputError
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.library import Library
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.reader import parse_runbook, read_runbook

TEXT = """\
---
name: drop
description: Why traffic fell.
key: pop
window: 15m
timezone: Asia/Shanghai
dimensions: SELECT pop, isp FROM pops
aliases: {TagA: Alerting, NO: Loss}
keywords: {KW: on}
alerts: [{alertname: Drop}]
---
## Tags

### Alerting
Traffic fell.
```sql
SELECT pop FROM drops
```

### Loss
by: [isp]
```sql
SELECT isp FROM loss
```

## Rules

A: in TagA:
  - ∩ NO → Loss
  - if contains KW → On
  - otherwise → Manual
"""


def meaning(runbook):
    compiled = compile_runbook(runbook)
    settings = runbook.model_dump(exclude={"tags", "rules", "field_lines", "notes"})
    return (
        compiled.plan,
        compiled.warnings,
        settings,
        [(tag.name, tag.description, tag.sql, tag.by) for tag in runbook.tags],
    )


def test_all_values_are_text():
    runbook = parse_runbook(TEXT)
    assert (runbook.aliases["NO"], runbook.keywords, runbook.window.seconds) == ("Loss", {"KW": "on"}, 900)
    assert meaning(runbook)[3] == [
        ("Alerting", "Traffic fell.", "SELECT pop FROM drops", ()),
        ("Loss", "", "SELECT isp FROM loss", ("isp",)),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "  \n"),
        TEXT.replace("\n", "\n\n"),
        "\n\n" + TEXT.rstrip(),
        f"````markdown\n{TEXT}````\n",
        "".join(f"    {line}" for line in TEXT.splitlines(keepends=True)),
        TEXT.replace("## Tags", "##标签").replace("## Rules", "##\u3000规则："),
        TEXT.replace("### Loss", "### `Loss`").replace("```sql", "```SQL"),
        TEXT.replace("```sql", "```"),
        TEXT.replace("key: pop", "key：pop").replace("{TagA: Alerting, NO: Loss}", "{TagA：Alerting，NO:Loss}"),
        TEXT.replace("{KW: on}", "\n\tKW: on").replace("15m", "15 分钟"),
        TEXT.replace("by: [isp]", "```yaml\nby: [isp]\n```"),
        TEXT.replace("by: [isp]", "- by：isp"),
        TEXT.replace("by: [isp]", "**By**:\n- isp"),
        TEXT.replace("A: in", "```\nA: in") + "```\n",
        TEXT.replace("key: pop", "key: pop   # a comment\nmain:"),
        TEXT + "\n## Notes\nSee the wiki.\n",
    ],
    ids=range(19),
)
def test_a_runbook_as_people_save_it_means_the_same(tmp_path, saved):
    (tmp_path / "drop.md").write_bytes(saved.encode())
    assert meaning(read_runbook(tmp_path / "drop.md")) == meaning(parse_runbook(TEXT))


def test_a_version_is_the_content_and_survives_storage():
    runbook = parse_runbook(TEXT)
    assert parse_runbook("\ufeff" + TEXT.replace("\n", "\r\n"), "elsewhere.md").version == runbook.version
    assert parse_runbook(TEXT.replace("FROM loss", "FROM losses")).version != runbook.version
    assert Runbook.model_validate_json(runbook.model_dump_json()).version == runbook.version


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("---\nname", "name", 1, "front matter is missing"),
        ("name: drop\n", "", 2, "`name` is missing"),
        ("window: 15m", "windw: 15m", 5, "Did you mean window?"),
        ("window: 15m", "window: 15", 5, "not a duration"),
        ("window: 15m", "window: 0m", 5, "greater than"),
        ("Asia/Shanghai", "Asia/Shangai", 6, "Did you mean Asia/Shanghai?"),
        ("key: pop", "key: pop\nkey: cdn", 5, "stands twice"),
        ("Why traffic fell.", "Why: traffic fell.", 3, "quote text"),
        ("Why traffic fell.", "[" * 5000, 2, "nests too deep"),
        ("key: pop", "main: Alert", 4, "Did you mean Alerting?"),
        ("TagA: Alerting", "Alerting: TagA", 8, "other way round"),
        ("key: pop", "catalogue: missing.md", 4, "missing.md"),
        ("by: [isp]", "by: [province]", 20, "not a dimension"),
        ("by: [isp]", "freshness:", 21, "has no value"),
        ("### Loss", "### Alerting", 20, "line 14 too"),
        ("FROM drops\n```", "FROM drops", 16, "not closed"),
        ("Traffic fell.", "```sql\nSELECT 1\n```", 14, "2 SQL blocks"),
        ("## Rules", "## Rulez", 32, "no rules section"),
        ("  - otherwise", "## Exceptions\n  - otherwise", 31, "reads as a condition"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_runbook_names_the_line_and_the_cause(tmp_path, old, new, line, said):
    (tmp_path / "drop.md").write_text(TEXT.replace(old, new))
    with pytest.raises(RunbookError) as caught:
        compile_runbook(read_runbook(tmp_path / "drop.md"))
    assert f"drop.md:{line}:" in str(caught.value)
    assert said in str(caught.value)


@pytest.mark.parametrize(
    ("content", "said"),
    [("é\n".encode("latin-1"), "not text in"), (b"x" * 1_000_001, "larger than")],
    ids=["latin-1", "huge"],
)
def test_an_unreadable_file_is_refused(tmp_path, content, said):
    (tmp_path / "drop.md").write_bytes(content)
    with pytest.raises(InputError, match=said):
        read_runbook(tmp_path / "drop.md")


def test_catalogue_tags_are_shared_and_only_those_used_count_towards_the_version(tmp_path):
    def compiled(catalogue):
        (tmp_path / "tags.md").write_text(catalogue)
        return compile_runbook(Library(tmp_path).named("drop"))

    (tmp_path / "drop.md").write_text(TEXT.replace("key: pop", "key: pop\ncatalogue: tags.md") + "B: ∩ Cpu → Busy\n")
    catalogue = "### Cpu\n```sql\nSELECT 1\n```\n### Loss\n```sql\nSELECT 2\n```\n### Spare\n```sql\nSELECT 3\n```\n"
    first = compiled(catalogue)
    assert {tag.name: tag.sql[-4:] for tag in first.runbook.tags} == {"Alerting": "rops", "Loss": "loss", "Cpu": "CT 1"}
    assert first.warnings == ()
    assert compiled(catalogue.replace("SELECT 3", "SELECT 4")).runbook.version == first.runbook.version
    assert compiled(catalogue.replace("SELECT 1", "SELECT 4")).runbook.version != first.runbook.version


def test_unused_tags_and_causes_are_warnings():
    text = TEXT.replace("  - ∩ NO → Loss\n", "").replace("key: pop", "key: pop\ncauses: {Manul: {owner: NOC}}")
    warnings = compile_runbook(parse_runbook(text)).warnings
    assert [(each.code, each.line, each.fix) for each in warnings] == [
        ("unused-cause", 5, "Did you mean Manual?"),
        ("unused-tag", 21, "Use it, or remove it."),
    ]


@pytest.mark.parametrize("option", ["freshness:\n  SELECT max(ts)\n  FROM t", "Freshness: SELECT max(ts)\nFROM t"])
def test_a_freshness_query_may_run_over_several_lines(option):
    assert parse_runbook(TEXT.replace("by: [isp]", option)).tag("Loss").freshness == "SELECT max(ts) FROM t"
