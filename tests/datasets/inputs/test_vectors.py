import numpy as np
import pytest
from kedro.io import DatasetError

from factmill.datasets.inputs.vectors import VectorsDataset

GLOVE = "The 1 2\nthe 0 0\nkö 3 -4.5\n".encode()
BINARY = b"2 2\nThe %b\nk\xc3\xb6 %b" % tuple(map(bytes, np.array([[1, 2], [3, -4.5]], "<f4")))


@pytest.mark.parametrize(
    ("name", "content"),
    [("glove.txt", GLOVE), ("words.vec", b"3 2\r\n" + GLOVE + b"\r\n"), ("words.bin", BINARY)],
)
def test_each_layout_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = VectorsDataset(str(tmp_path / name)).load()
    assert vectors.description["words"] == ["the", "kö"]
    assert vectors.arrays["vectors"].tolist() == [[1, 2], [3, -4.5]]


@pytest.mark.parametrize("line", [b"short 1", b"text 1 x", b"endless 1 nan"])
def test_a_broken_line_is_named(tmp_path, line):
    (tmp_path / "glove.txt").write_bytes(GLOVE + line)
    with pytest.raises(DatasetError, match=r"glove\.txt, line 4: expected a word"):
        VectorsDataset(str(tmp_path / "glove.txt")).load()
