"""usage: bundle_wheel.py WHEEL PREFIX GLIBC FOLDER

Makes a manylinux wheel in FOLDER of one that was built in the conda environment PREFIX, by adding
the libraries that its program loads, and their licences. It prints the new wheel's path.

auditwheel cannot do this, since it never adds libstdc++, and conda-forge's libraries need a newer
one than manylinux promises. A copy of our own is safe: only the program loads it, and never Python.
"""

import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

GLIBC_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|anl))\.so\.\d+")


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def needs_of(path: Path) -> tuple[list[str], list[tuple[int, ...]]]:
    """The libraries beside glibc that a file loads, and the versions of glibc that it asks for."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        names = [tag.needed for tag in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")]
        section = elf.get_section_by_name(".gnu.version_r")
        asked = [v.name for _, some in (section.iter_versions() if section else []) for v in some]
    versions = [version_of(name[6:]) for name in asked if name.startswith("GLIBC_")]
    return [name for name in names if not GLIBC_LIBRARY.fullmatch(name)], versions


def version_of(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


def add_libraries(program: Path, prefix: Path, glibc: str) -> list[Path]:
    """Copies all that `program` loads into ../lib, and gives the originals."""
    folder = program.parents[1] / "lib"
    folder.mkdir()
    strip = next(prefix.glob("bin/*-conda-*-strip"))
    files, originals = [program], []
    for file in files:
        names, versions = needs_of(file)
        if max(versions, default=()) > version_of(glibc):
            sys.exit(f"{file.name} needs a newer glibc than {glibc}")
        for name in names:
            if not (folder / name).exists():
                originals.append((prefix / "lib" / name).resolve())
                files.append(Path(shutil.copy(originals[-1], folder / name)))
        run(strip, "--strip-unneeded", "--no-merge-notes", file)
        # RPATH, unlike RUNPATH, comes before the LD_LIBRARY_PATH that Colab and CUDA images set.
        run("patchelf", "--remove-rpath", file)
        run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", file)
    return originals


def add_licences(libraries: list[Path], prefix: Path, folder: Path) -> None:
    """Those of the packages with these libraries, and of those whose code is compiled in."""
    files = {str(path.relative_to(prefix.resolve())) for path in libraries}
    files |= {"include/CLI/CLI.hpp", "include/httplib.h"}
    lines = ["The program carries these packages of conda-forge, whose recipes name their sources."]
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if files.isdisjoint(package["files"]):
            continue
        lines.append("{name} {version} {build}: {license}".format_map(package))
        texts = Path(package["extracted_package_dir"]) / "info/licenses"
        if not texts.parent.exists():
            sys.exit(f"conda's cache has lost the licence of {record.stem}. Remove {prefix}")
        if texts.exists():
            shutil.copytree(texts, folder / package["name"])
    (folder / "BUNDLED").write_text("\n".join(lines) + "\n")


def main() -> None:
    plain, prefix, glibc, folder = sys.argv[1:]
    wheel = [sys.executable, "-m", "wheel"]
    with tempfile.TemporaryDirectory() as scratch:
        run(*wheel, "unpack", plain, "--dest", scratch)
        (root,) = Path(scratch).iterdir()
        libraries = add_libraries(root / "tracezoom/bin/tracezoom", Path(prefix), glibc)
        (metadata,) = root.glob("*.dist-info")
        add_licences(libraries, Path(prefix), metadata / "licenses")
        tag = f"py3-none-manylinux_{glibc.replace('.', '_')}_{platform.machine()}"
        description = metadata / "WHEEL"
        description.write_text(re.sub("(?m)^Tag: .*", f"Tag: {tag}", description.read_text()))
        Path(folder).mkdir(exist_ok=True)
        run(*wheel, "pack", root, "--dest-dir", folder)
        print(Path(folder, f"{root.name}-{tag}.whl").resolve())


if __name__ == "__main__":
    main()
