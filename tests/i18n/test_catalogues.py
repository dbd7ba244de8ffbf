from string import Formatter
from typing import get_args

import pytest

from tests.i18n.extraction import template
from whyset import i18n
from whyset.i18n import Language, Words, catalogue

TRANSLATED = pytest.mark.parametrize("language", sorted(set(get_args(Language)) - {"en"}))


def fields(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


@TRANSLATED
def test_every_sentence_is_translated_and_none_is_left_over(language):
    said = {entry.msgid for entry in template()}
    assert said == catalogue(language).forms.keys(), "Run `make messages`, and translate what is new."


@TRANSLATED
def test_a_translation_says_the_same_values(language):
    for english, forms in catalogue(language).forms.items():
        assert [fields(form) for form in forms] == [fields(english)] * len(forms), english


def test_a_sentence_agrees_with_its_count_in_each_language():
    def said(language):
        return [Words(language).plural("{count:,} token", "{count:,} tokens", count) for count in (0, 1, 2_000)]

    assert said("en") == ["0 tokens", "1 token", "2,000 tokens"]
    assert said("zh") == ["0 个 token", "1 个 token", "2,000 个 token"]


def test_a_catalogue_brings_its_own_plural_rule_and_may_have_gaps(tmp_path, monkeypatch):
    monkeypatch.setattr(i18n, "FOLDER", tmp_path)
    (tmp_path / "cs.po").write_text(
        'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);\\n"\n\n'
        'msgid "{count} key"\nmsgid_plural "{count} keys"\n'
        'msgstr[0] "{count} klíč"\nmsgstr[1] "{count} klíče"\nmsgstr[2] "{count} klíčů"\n\n'
        'msgid "Cause"\nmsgstr ""\n',
        encoding="utf-8",
    )
    say = Words("cs")
    assert [say.plural("{count} key", "{count} keys", n) for n in (1, 3, 5)] == ["1 klíč", "3 klíče", "5 klíčů"]
    assert say("Cause") == "Cause"


def test_a_value_is_never_read_as_a_placeholder():
    assert Words("zh")("Owner: {owner}", owner="{x}") == "负责方：{x}"
