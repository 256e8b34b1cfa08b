"""Small archives. A member's content is text, bytes, or a Path for a symlink."""

import io
import stat
import tarfile
import zipfile
from pathlib import Path

COMPRESSIONS = {".tar": "", ".gz": "gz", ".tgz": "gz", ".xz": "xz"}


def write(path, content):
    """A dict is packed as the path's suffix says."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(packed(path.suffix, content) if isinstance(content, dict) else _bytes(content))
    return path


def packed(suffix, members):
    output = io.BytesIO()
    if suffix in COMPRESSIONS:
        with tarfile.open(fileobj=output, mode=f"w:{COMPRESSIONS[suffix]}") as archive:
            for name, content in members.items():
                info = tarfile.TarInfo(name)
                if isinstance(content, Path):
                    info.type, info.linkname = tarfile.SYMTYPE, str(content)
                else:
                    info.size = len(_bytes(content))
                archive.addfile(info, io.BytesIO(_bytes(content)))
    else:
        with zipfile.ZipFile(output, "w") as archive:
            for name, content in members.items():
                info = zipfile.ZipInfo(name)
                info.external_attr = stat.S_IFLNK << 16 if isinstance(content, Path) else 0
                archive.writestr(info, _bytes(content))
    return output.getvalue()


def _bytes(content):
    return content if isinstance(content, bytes) else str(content).encode()
