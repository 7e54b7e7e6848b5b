"""Where a build writes. A report is replaced whole, and an earlier one that differs is never destroyed."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from likeness._support.atomic import claiming, drafting
from likeness._support.cache import Cache, Key
from likeness.custody.build_log import logging_build
from likeness.custody.checksums import format_sums
from likeness.custody.publishing import NAME_LENGTH, Outputs, archive, publish
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.records.evidence import Input
from likeness.records.findings import Findings, read_findings


@dataclass
class Destination:
    root: Path
    cache: Cache
    _report_digest: str = field(default="", init=False)
    """Of the report that this build published, or found up to date."""

    @classmethod
    @contextmanager
    def claim(cls, case: Path, out: str | Path | None, cache_dir: str | Path | None) -> Iterator[Destination]:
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
        if receipt and str(receipt["digest"]) == Outputs.read(self.report).digest:
            self._report_digest = str(receipt["digest"])
            return read_findings(self.report / layout.FINDINGS)
        return None

    @contextmanager
    def publishing(self, inputs: list[Input], recipe: Key) -> Iterator[Path]:
        """Yields an empty folder, which becomes the report if the block succeeds."""
        with drafting(self.root / layout.CACHE) as draft:
            yield draft.folder
            new = _with_sums(draft.folder, layout.REPORT, {item.path: item.sha256 for item in inputs})
            earlier = Outputs.read(self.report)
            # A public edition goes with its report, since it may picture what has now been designated.
            if earlier.digest != new.digest and (public := Outputs.read(self.root / layout.PUBLIC)).parts:
                archive(draft, public, self._in_history(public))
            publish(draft, new, earlier, self._in_history(earlier))
        self._report_digest = new.digest
        self.cache.put(("report", recipe), {"digest": self._report_digest})

    @contextmanager
    def publishing_in_public(self) -> Iterator[Path]:
        """Yields an empty folder, which becomes the public edition if the block succeeds."""
        with drafting(self.root / layout.CACHE) as draft:
            yield draft.folder
            earlier = Outputs.read(self.root / layout.PUBLIC)
            publish(draft, _with_sums(draft.folder, layout.PUBLIC, {}), earlier, self._in_history(earlier))

    def logging(self) -> AbstractContextManager[None]:
        """Gives the block a line in the log of builds, however it ends."""
        return logging_build(self.root / layout.HISTORY / layout.LOG, lambda: self._report_digest)

    def _in_history(self, outputs: Outputs) -> Path:
        """`report-history/HASH` for a report, and `report-history/HASH-public` for a public edition."""
        suffix = outputs.folder.name.removeprefix(layout.REPORT)
        return self.root / layout.HISTORY / (outputs.digest[:NAME_LENGTH] + suffix)


def _with_sums(folder: Path, name: str, inputs: dict[str, str]) -> Outputs:
    """Hashes the new outputs in `folder`, and adds to them the list of those hashes and the inputs'."""
    hashes = Outputs.read(folder).hashes
    sums = format_sums(inputs | {f"{name}/{path}": sha256 for path, sha256 in hashes.items()})
    (folder / layout.SUMS).write_bytes(sums)
    return Outputs(folder, {"": hashes | {layout.SUMS: hashlib.sha256(sums).hexdigest()}})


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
