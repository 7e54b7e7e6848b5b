"""Where a build writes. A report is replaced whole, and an earlier one that differs is never destroyed."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from likeness.cache import Cache, Key
from likeness.drafts import Draft, claiming, drafting
from likeness.errors import IntakeError
from likeness.findings.evidence import Input
from likeness.findings.record import Findings, read_findings
from likeness.intake import layout
from likeness.intake.sums import UNREADABLE, format_sums, hash_files
from likeness.progress import reporting_to

_NAME_LENGTH = 16


@dataclass(frozen=True)
class Destination:
    root: Path
    cache: Cache

    @classmethod
    @contextmanager
    def claim(cls, case: Path, out: str | Path | None, cache_dir: str | Path | None) -> Iterator["Destination"]:
        """Holds the output folder against other builds."""
        layout.require_folder(case)
        root = Path(out) if out else case
        cache = Path(cache_dir) if cache_dir else root / layout.CACHE
        _keep_apart(case, root, cache)
        with claiming(root / layout.CACHE):
            yield cls(root, Cache(cache))

    @property
    def report(self) -> Path:
        return self.root / layout.REPORT

    def built_from(self, recipe: Key) -> Findings | None:
        """The report's findings, if the report is byte for byte what an earlier build made from `recipe`."""
        receipt = self.cache.get(("report", recipe))
        if receipt and self.report.is_dir() and str(receipt["digest"]) == _digest(self.report):
            return read_findings(self.report / layout.FINDINGS)
        return None

    @contextmanager
    def publishing(self, inputs: list[Input], recipe: Key) -> Iterator[Path]:
        """Gives an empty folder, which becomes the report if the block ends well."""
        with drafting(self.root / layout.CACHE) as draft:
            yield draft.folder
            digest = _seal(draft.folder, layout.REPORT, {item.path: item.sha256 for item in inputs})
            # A public edition goes with its report, since it may picture what has now been designated.
            self._replace(draft, digest, layout.REPORT, along_with=[layout.PUBLIC])
        self.cache.put(("report", recipe), {"digest": digest})

    @contextmanager
    def publishing_in_public(self) -> Iterator[Path]:
        with drafting(self.root / layout.CACHE) as draft:
            yield draft.folder
            self._replace(draft, _seal(draft.folder, layout.PUBLIC, {}), layout.PUBLIC)

    @contextmanager
    def logging(self) -> Iterator[None]:
        """Adds a line to the log of builds, however the block ends. Nothing else in a build reads the clock."""
        began = datetime.now(UTC).isoformat(timespec="seconds")
        try:
            yield
        except BaseException:
            with suppress(OSError):  # A full disk would fail here too, and hide what went wrong first.
                self._log(time=began, outcome="failed")
            raise
        self._log(time=began, outcome="built", report=_digest(self.report)[:_NAME_LENGTH])

    def _log(self, **entry: str) -> None:
        (self.root / layout.HISTORY).mkdir(exist_ok=True)
        with (self.root / layout.HISTORY / layout.LOG).open("a", encoding="utf-8") as log:
            print(json.dumps(entry), file=log)

    def _replace(self, draft: Draft, digest: str, name: str, along_with: Sequence[str] = ()) -> None:
        earlier = {old: _digest(self.root / old) for old in (*along_with, name) if (self.root / old).exists()}
        if earlier.get(name) != digest:
            for old, its in earlier.items():
                kept = self.root / layout.HISTORY / (its[:_NAME_LENGTH] + old.removeprefix(layout.REPORT))
                draft.retire(self.root / old, kept)
            draft.publish(self.root / name)


def _seal(folder: Path, name: str, inputs: dict[str, str]) -> str:
    """Writes the list of hashes, and returns the folder's digest."""
    outputs = {f"{name}/{path}": sha256 for path, sha256 in _hashes(folder).items()}
    (folder / layout.SUMS).write_bytes(format_sums(inputs | outputs))
    return _digest(folder)


def _keep_apart(case: Path, root: Path, cache: Path) -> None:
    """Outputs among the evidence would be read as evidence, and evidence among the outputs would be moved."""
    case, root, cache = case.resolve(), root.resolve(), cache.resolve()
    if root != case:
        layout.require_outside(root, case)
    if not cache.is_relative_to(case / layout.CACHE):
        layout.require_outside(cache, case)
    for name in (layout.REPORT, layout.PUBLIC, layout.HISTORY, layout.CACHE):
        if (root / name).is_symlink() or (root / name).is_file() or case.is_relative_to(root / name):
            raise IntakeError(f"{root / name} is in the way of the build's own folder. Move it, or use another --out.")
    if (root / layout.HISTORY / layout.LOG).is_symlink():
        raise IntakeError(f"{root / layout.HISTORY / layout.LOG} is a link. Remove it, or use another --out.")
    if cache.is_relative_to(root / layout.REPORT) or cache.is_relative_to(root / layout.PUBLIC):
        raise IntakeError(f"--cache-dir {cache} is inside the report, which each build replaces. Choose another.")


def _hashes(report: Path) -> dict[str, str]:
    with reporting_to(None):
        listing = layout.list_files(report, ignored=set())
        return hash_files(listing.files) | dict.fromkeys(listing.problems, UNREADABLE)  # A link is a difference too.


def _digest(report: Path) -> str:
    return hashlib.sha256(format_sums(_hashes(report))).hexdigest()
