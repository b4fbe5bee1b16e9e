"""The two forms of a package: an archive with an installer, and a .deb."""

import io
import platform
import re
import shutil
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from devtools.home import ROOT

INSTALLER = ROOT / "devtools" / "packaging" / "install.sh"
DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
CONTROL = """\
Package: {name}
Version: {version}
Architecture: {architecture}
Maintainer: The maintainers of memory <memory@localhost>
Installed-Size: {kilobytes}
Depends: postgresql-{major}, libc6 (>= 2.{glibc}), libgcc-s1
Recommends: postgresql-{major}-pgvector (>= 0.8)
Section: database
Priority: optional
Description: long-term memory for AI applications, as a PostgreSQL extension
 The extension for PostgreSQL {major}, its models, and memory-server.
 It needs pgvector 0.8 or later, from a package or from source.
"""


@dataclass(frozen=True)
class Contents:
    version: str
    major: int
    # By the `pg_config` option for a file's folder, and its path in there.
    files: dict[tuple[str, str], bytes]
    documents: dict[str, bytes]


def write_tar(target: IO[bytes], files: dict[str, bytes], programs: set[str]) -> None:
    folders = {str(parent) for path in files for parent in Path(path).parents}
    # Model weights hardly compress, so a higher level only costs time.
    with tarfile.open(fileobj=target, mode="w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
        for path in sorted(files.keys() | folders - {"."}):
            member, content = tarfile.TarInfo(path), files.get(path, b"")
            member.type = tarfile.DIRTYPE if path in folders else tarfile.REGTYPE
            member.mode = 0o755 if path in programs or path in folders else 0o644
            member.size, member.mtime, member.uname, member.gname = len(content), int(time.time()), "root", "root"
            archive.addfile(member, io.BytesIO(content))


def archive(contents: Contents, out: Path) -> Path:
    name = f"memory-{contents.version}-pg{contents.major}-{platform.system().lower()}-{platform.machine()}"
    files = {f"{folder}/{path}": content for (folder, path), content in contents.files.items()} | contents.documents
    files |= {"POSTGRESQL_MAJOR": f"{contents.major}\n".encode(), "install.sh": INSTALLER.read_bytes()}
    programs = {f"{name}/{path}" for path in files if path == "install.sh" or path.startswith("bindir/")}
    target = out / f"{name}.tar.gz"
    with target.open("wb") as file:
        write_tar(file, {f"{name}/{path}": content for path, content in files.items()}, programs)
    return target


def deb(contents: Contents, out: Path) -> Path:
    """For the layout of Debian's and PostgreSQL's own packages. It is written here, so any Linux can make one."""
    version, major = contents.version, contents.major
    name, architecture = f"postgresql-{major}-memory", DEBIAN_ARCHITECTURES.get(platform.machine(), platform.machine())
    folders = {
        "bindir": f"usr/lib/postgresql/{major}/bin",
        "pkglibdir": f"usr/lib/postgresql/{major}/lib",
        "sharedir": f"usr/share/postgresql/{major}",
    }
    files = {f"{folders[folder]}/{path}": content for (folder, path), content in contents.files.items()}
    files |= {f"usr/share/doc/{name}/{path}": content for path, content in contents.documents.items()}
    compiled = (content for (folder, _), content in contents.files.items() if folder != "sharedir")
    glibc = max(int(minor) for content in compiled for minor in re.findall(rb"GLIBC_2\.(\d+)", content))
    kilobytes = sum(map(len, files.values())) // 1024
    control = CONTROL.format(
        name=name, version=version, architecture=architecture, kilobytes=kilobytes, major=major, glibc=glibc
    )

    target = out / f"{name}_{version}_{architecture}.deb"
    with target.open("wb") as file:
        file.write(b"!<arch>\n")
        add_member(file, "debian-binary", io.BytesIO(b"2.0\n"))
        for member, inside in [("control.tar.gz", {"control": control.encode()}), ("data.tar.gz", files)]:
            with tempfile.TemporaryFile(dir=out) as packed:
                write_tar(packed, inside, {path for path in inside if path.startswith(folders["bindir"])})
                add_member(file, member, packed)
    return target


def add_member(archive: IO[bytes], name: str, content: IO[bytes]) -> None:
    """In the format of `ar`."""
    size = content.seek(0, io.SEEK_END)
    content.seek(0)
    archive.write(f"{name:<16}{int(time.time()):<12}{0:<6}{0:<6}{100644:<8}{size:<10}`\n".encode())
    shutil.copyfileobj(content, archive)
    archive.write(b"\n" * (size % 2))
