"""Inputs behind links, under odd names, and on servers that do only the least."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import fsspec
import pandas as pd
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.corpus import Corpus
from factmill.datasets.inputs.options import IngestionOptions
from factmill.runs.fingerprints import fingerprint


def read(location):
    table = pd.concat(Corpus(str(location), IngestionOptions()))
    return dict(zip(table["document"], table["text"], strict=True))


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text("One.")
    return tmp_path / "docs"


@pytest.fixture
def server(tmp_path):
    """Python's own web server, which knows no ranges."""

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            return self.send_error(403) if "private" in self.path else super().send_head()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as web:
        Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def test_linked_folders_are_read_and_watched_but_not_in_circles(docs, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/b.txt").write_text("Two.")
    (docs / "more").symlink_to(tmp_path / "more")
    (tmp_path / "more/back").symlink_to(docs)
    (docs / "up").symlink_to(tmp_path)
    (docs / "broken.txt").symlink_to(tmp_path / "gone")
    assert read(docs) == {"a.txt": "One.", "more/b.txt": "Two."}
    before = fingerprint(str(docs))
    (tmp_path / "more/b.txt").write_text("Three.")
    assert fingerprint(str(docs), before).content != before.content


@pytest.mark.parametrize("name", ["docs::old", "docs[1]", "docs%20*"])
def test_a_path_means_itself(docs, name):
    shutil.copytree(docs, docs.with_name(name))
    (docs.with_name(name) / "a.txt").write_text("Other.")
    assert read(docs.with_name(name)) == {"a.txt": "Other."}


def test_a_server_without_ranges_serves_every_format(docs, server):
    shutil.make_archive(docs, "zip", docs)
    pd.DataFrame({"id": ["a.txt"], "text": ["One."]}).to_parquet(docs / "a.parquet")
    for name in ("docs.zip", "docs/a.parquet", "docs/a.txt"):
        assert read(f"{server}/{name}") == {"a.txt": "One."}
        assert fingerprint(f"{server}/{name}").content


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("docs/", "is a web page"),
        ("docs", "is a web page"),
        ("private.zip", "403"),
        ("no.zip", "404"),
    ],
)
def test_what_a_server_does_not_give_is_named(docs, server, path, message):
    with pytest.raises(FactmillError, match=f"{path}: .*{message}"):
        read(f"{server}/{path}")


def test_a_file_system_that_wants_credentials_says_so():
    class NoCredentialsError(Exception):
        pass

    class Locked(MemoryFileSystem):
        def info(self, path, **_):
            raise NoCredentialsError("Unable to locate credentials")

    fsspec.register_implementation("locked", Locked, clobber=True)
    with pytest.raises(FactmillError, match="docs: cannot be opened: Unable to locate credentials"):
        read("locked://bucket/docs")
