"""A conformance harness for the TensorFlow C API and its bindings."""

from pathlib import Path

__version__ = "0.2.0"

# In an editable install, `suites` and `fixtures` are symlinks into the clone's top folder. Where
# git cannot make symlinks, as is usual on Windows, it writes plain files instead.
if Path(__file__).with_name("suites").is_file():
    __path__.append(str(Path(__file__).resolve().parents[2]))
