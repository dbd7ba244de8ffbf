import random

import pytest

from whyset.authoring.examples import add_example
from whyset.common.files import NotText, decode
from whyset.runbooks.examples import Example, read_examples

ALPHABETS = ["ab, \r\n", "福州厦门错误数", "😀🚀✓→∩§±°", "!@#$%^&*(){}|", "éüñß", "\x01\x1b\u200b\xa0"]


def test_valid_utf_8_is_always_read_as_utf_8():
    chance = random.Random(1)
    for _ in range(3000):
        anything = "".join(chr(chance.randrange(1, 0xD800)) for _ in range(9))
        alphabet = "".join(chance.sample([*ALPHABETS, anything], chance.randint(1, 3)))
        text = "".join(chance.choices(alphabet, k=chance.choice([0, 1, 2, 3, 6, 20, 200, 2000])))
        text = chance.choice(["", "", "# coding: gb18030\n"]) + text
        assert decode(text.encode(chance.choice(["utf-8", "utf-8-sig"])), "it") == (text, "utf_8")


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
@pytest.mark.parametrize("text", ["规则", "节点,错误数\n福州,12\n", "CPU过载 → IDC机房A"])
def test_what_chinese_windows_saves_is_read(text, encoding):
    assert decode(text.encode(encoding), "it").text == text


@pytest.mark.parametrize(
    "content",
    ["café,1".encode("latin-1"), "pop,n\nMünchen,1\n".encode("latin-1"), "a,b".encode("utf-16-le"), b"PK\3\4\0\0"],
)
def test_other_bytes_are_refused(content):
    with pytest.raises(NotText, match="is not text in UTF-8"):
        decode(content, "it")


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "gb18030"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_an_example_is_added_in_the_files_own_encoding(tmp_path, mark, encoding):
    before = f"{mark}# 注释\r\ntests:\r\n  - {{name: 福州, facts: {{}}, verdicts: {{}}}}\r\n".encode(encoding)
    (path := tmp_path / "drop.test.yaml").write_bytes(before)
    add_example(path, Example(name="厦门 ✅", facts={}, verdicts={}))
    assert path.read_bytes().startswith(before)
    assert [each.name for each in read_examples(path)] == ["福州", "厦门 ✅"]
