"""A class's name tells it from all the others."""

import re
from collections import Counter
from pathlib import Path

import factmill


def test_no_two_classes_share_a_name():
    source = "".join(it.read_text("utf-8") for it in Path(factmill.__file__).parent.rglob("*.py"))
    names = Counter(re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []
