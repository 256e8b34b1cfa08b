"""Libraries in archives and deep in folders, laid out as their makers lay them out."""

import gzip
import platform
from pathlib import Path

import pytest
from audit_samples.archives import packed, write

from tfparity.errors import CannotRun
from tfparity.machine import archives
from tfparity.machine.archives import as_named, unpacked
from tfparity.machine.library import find_headers, find_library

JAVA = "org/tensorflow/internal/c_api"
JAR = {f"{JAVA}/linux-x86_64/libtensorflow_cc.so.2": "it", f"{JAVA}/Api.class": ""}
RELEASE = {
    "./lib/libtensorflow.so": Path("libtensorflow.so.2"),
    "./lib/libtensorflow.so.2": Path("libtensorflow.so.2.18.0"),
    "./lib/libtensorflow.so.2.18.0": "it",
    "./include/tensorflow/c/c_api.h": "its header",
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    return tmp_path / "cache/tfparity/unpacked"


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("tensorflow-core-native-1.1.0-linux-x86_64.jar", JAR),
        ("tensorflow-app.jar", {"BOOT-INF/lib/native.jar": packed(".jar", JAR)}),
        ("tensorflow_cpu-2.22.1-linux.whl", {"tensorflow/libtensorflow_cc.so.2": "it"}),
        (
            "SciSharp.TensorFlow.Redist.2.16.0.nupkg",
            {
                "runtimes/linux-arm64/native/libtensorflow.so": "",
                "runtimes/linux-x64/native/libtensorflow.so": "it",
                "runtimes/osx-x64/native/libtensorflow.dylib": "",
                "runtimes/win-x64/native/tensorflow.dll": "",
            },
        ),
        ("libtensorflow-cpu-linux-x86_64.tar.gz", RELEASE),
        ("libtensorflow.tar.xz", RELEASE),
        ("tensorflow-artifact.zip", {"c.tar.gz": packed(".gz", RELEASE)}),
        ("libtensorflow-with-links.zip", RELEASE),
        ("libtensorflow-cpu-windows-x86_64.zip", {"lib\\tensorflow.dll": "it"}),
    ],
)
def test_the_library_is_found_in_an_archive_its_folder_and_its_contents(tmp_path, name, files):
    archive = write(tmp_path / "repository/1.0" / name, files)
    write(tmp_path / "repository/unrelated.jar", b"never opened")

    found = find_library(archive)

    assert found.read_text() == "it"
    assert str(as_named(found)).startswith(f"{archive}!/")
    assert find_library(tmp_path / "repository") == find_library(unpacked(archive)) == found


def test_a_release_keeps_its_links_and_headers(tmp_path):
    found = find_library(write(tmp_path / "c.tgz", RELEASE))

    assert found.name == "libtensorflow.so.2.18.0"
    assert found.with_name("libtensorflow.so.2").samefile(found)
    assert (find_headers(found) / "tensorflow/c/c_api.h").read_text() == "its header"


def test_links_need_no_privilege(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(1, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)

    assert find_library(write(tmp_path / "c.tgz", RELEASE)).read_text() == "it"


def test_a_choice_of_libraries_is_left_to_the_user(tmp_path):
    for version in ("1.0", "1.1"):
        write(tmp_path / f"m2/{version}/tensorflow.jar", {**JAR, "version": version})

    with pytest.raises(CannotRun, match=r"(?s)several libraries.*1.0/tensorflow.jar!.*1.1/"):
        find_library(tmp_path / "m2")


def test_it_is_unpacked_once_unless_the_archive_or_the_copy_changes(tmp_path):
    archive = write(tmp_path / "a.jar", JAR)
    found = find_library(archive)
    found.write_text("IT")

    assert find_library(archive).read_text() == "IT"
    found.write_text("I")
    assert find_library(archive).read_text() == "it"
    assert find_library(write(archive, dict.fromkeys(JAR, "new"))).read_text() == "new"


def flipped(data):
    """Only the checksum can tell."""
    return data.replace(b"its header", b"its HEADER")


@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("a.jar", b"<html>", "a.jar is damaged"),
        ("a.tar.gz", b"", "a.tar.gz is damaged"),
        ("a.whl", packed(".zip", JAR)[:-30], "a.whl is damaged"),
        ("a.tgz", packed(".tgz", RELEASE)[:-60], "a.tgz is damaged"),
        ("a.zip", flipped(packed(".zip", RELEASE)), "a.zip is damaged: Bad CRC"),
        ("a.tgz", flipped(gzip.compress(packed(".tar", RELEASE), 0)), "a.tgz is damaged: CRC"),
        ("a.zip", {"a.so": "", "a.so/b.so": ""}, "two of its members have one name"),
        ("a.zip", {"../../out.so": ""}, "leads outside it"),
        ("a.zip", {"..\\..\\out.so": ""}, "leads outside it"),
        ("a.zip", {"C:out.so": ""}, "leads outside it"),
        ("a.tar", {"lib/../../out.so": ""}, "leads outside it"),
        ("a.tar", {"libtensorflow.so": Path("../out.so")}, "leads outside it"),
        ("a.tar", {"a.so": Path("b.so"), "b.so": Path("a.so")}, "holds no libtensorflow"),
        ("a.jar", {"b.jar": packed(".jar", {"c.jar": ""})}, "archives within archives"),
        ("a.zip", {"b.whl": "<html>"}, r"b.whl in \S+a.zip is damaged"),
        ("a.jar", {"README": ""}, "a.jar holds no libtensorflow"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_in_plain_words(tmp_path, name, content, phrase):
    with pytest.raises(CannotRun, match=phrase):
        find_library(write(tmp_path / name, content))

    assert not list(tmp_path.rglob("*out.so"))


def test_nothing_is_written_to_an_absolute_name_or_through_a_link(tmp_path, cache):
    (outside := tmp_path / "outside").mkdir()
    unpacked(write(tmp_path / "a.tar", {"lib": outside, "lib/a.so": ""}))
    with pytest.raises(CannotRun, match="leads outside it"):
        unpacked(write(tmp_path / "b.tar", {f"{outside}/b.so": ""}))

    assert list(outside.iterdir()) == []
    assert len(list(cache.iterdir())) == 1


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 1000), ("MAX_MEMBERS", 2)])
def test_the_limits_count_the_jars_within(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)
    inner = packed(".jar", {"a.so": bytes(600), "b.so": ""})

    unpacked(write(tmp_path / "inner.jar", inner))
    with pytest.raises(CannotRun, match="over the limit"):
        unpacked(write(tmp_path / "outer.jar", {"inner.jar": inner}))


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    write(tmp_path / "cache", b"a file")

    with pytest.raises(CannotRun, match="XDG_CACHE_HOME"):
        find_library(write(tmp_path / "a.jar", JAR))
