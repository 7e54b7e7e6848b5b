"""A BagIt archive of a case and its report, for the other side's expert."""

import hashlib
import zipfile
from pathlib import Path
from typing import IO

from likeness._support import software
from likeness._support.atomic import require_new, writing
from likeness._support.progress import track
from likeness.custody.checksums import parse_sums
from likeness.custody.portable_names import name_problem, path_problems
from likeness.custody.verification import find_report, list_outputs, verify_case
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.records.findings import Findings, read_findings

_FALLBACK_FOLDER = "bundle"


def bundle_case(folder: str | Path, out: str | Path, *, report: str | Path | None = None) -> Path:
    """Write the zip file `out`, after verifying the case. The same report always gives the same bytes.

    The archive holds one folder, named after `out`, or `bundle` if Windows could not give a folder that name.

    Args:
        folder: The case folder.
        out: The zip file to write. It must be new, and outside the case.
        report: The report's folder, or the `out` folder of the build. By default, `report/` in the case.

    Returns:
        The zip file.

    Raises:
        IntakeError: `out` exists or is inside the case, the case does not match its report, or Windows or macOS
            would change or merge some names. No file is ever renamed.
    """
    case, out = Path(folder), Path(out)
    require_new(out)
    layout.require_outside(out, case)
    if differences := verify_case(case, report=report).differences:
        raise IntakeError(
            *(f"{str(found).rstrip('.')}. Build the case again before you bundle it." for found in differences)
        )
    report = find_report(case, report)
    sums = (report / layout.SUMS).read_bytes()
    expected = parse_sums(sums) | {f"{layout.REPORT}/{layout.SUMS}": hashlib.sha256(sums).hexdigest()}
    if problems := path_problems(expected):
        raise IntakeError(*problems)
    top = _FALLBACK_FOLDER if name_problem(out.stem) else out.stem
    evidence, outputs = (found.spelled_as(expected.keys()) for found in (layout.list_files(case), list_outputs(report)))
    files = evidence.files | outputs.files
    files[f"{layout.REPORT}/{layout.SUMS}"] = report / layout.SUMS
    with writing(out) as draft, zipfile.ZipFile(draft, "w") as archive:
        for path, file in track(sorted(files.items()), "Bundling", len(files)):
            with (
                file.open("rb") as source,
                archive.open(_entry(f"{top}/data/{path}"), "w", force_zip64=True) as copy,
            ):
                if _copied(source, copy) != expected.get(path):
                    raise IntakeError(f"{path} changed while it was bundled. Build the case again.")
        size = sum(entry.file_size for entry in archive.infolist())
        tags = _tags(read_findings(report / layout.FINDINGS), expected, size)
        for name, data in tags.items():
            archive.writestr(_entry(f"{top}/{name}"), data)
    return out


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # Dated 1980, so that the clock leaves no trace.
    entry.external_attr = 0o644 << 16
    return entry


def _copied(source: IO[bytes], copy: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := source.read(2**20):
        digest.update(block)
        copy.write(block)
    return digest.hexdigest()


def _tags(findings: Findings, payload: dict[str, str], size: int) -> dict[str, bytes]:
    def manifest(hashes: dict[str, str]) -> str:
        return "".join(f"{sha256}  {path}\n" for path, sha256 in sorted(hashes.items()))

    # BagIt 1.0 writes % as %25, which sha256sum and the Library of Congress's bagit.py do not decode. 0.97 leaves it.
    version = "0.97" if any("%" in path for path in payload) else "1.0"
    method, legend = findings.method, findings.caption.legend
    held = set(payload.values())
    needed = {f"the backbone {method.backbone}": [method.weights_sha256]}
    needed |= {f"the model {audit.model.name}": [*audit.model.files.values()] for audit in findings.audits}
    instructions = (
        (software.templates() / "bundle.md")
        .read_text(encoding="utf-8")
        .format(
            legend=f"{legend}\n\n" if legend else "",
            version=version,
            release=method.release_sha256,
            python=method.software["python"],
            absent=", ".join(name for name, hashes in needed.items() if not held.issuperset(hashes)) or "none",
        )
    )
    pinned = {name: number for name, number in method.software.items() if name not in ("python", software.DISTRIBUTION)}
    texts = {
        "bagit.txt": f"BagIt-Version: {version}\nTag-File-Character-Encoding: UTF-8\n",
        "bag-info.txt": f"Bag-Software-Agent: likeness\nPayload-Oxum: {size}.{len(payload)}\n",
        "manifest-sha256.txt": manifest({f"data/{path}": sha256 for path, sha256 in payload.items()}),
        "README.txt": instructions,
        "constraints.txt": "".join(f"{name}=={number.partition('+')[0]}\n" for name, number in pinned.items()),
    }
    tags = {name: text.encode() for name, text in texts.items()}
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in tags.items()}
    return tags | {"tagmanifest-sha256.txt": manifest(hashes).encode()}
