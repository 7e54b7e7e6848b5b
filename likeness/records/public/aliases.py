"""The names under which a public edition counts what it may not name."""

import hmac
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from likeness.records.basis import reference
from likeness.records.findings import Findings
from likeness.records.public.designated import Designated
from likeness.records.resemblance import Defendant

PREFIX = "withheld-"


class Aliases:
    """Aliases are numbered in an order that is keyed by the designated files' hashes. So it is the same in every
    build, and someone who lacks the files cannot work it out."""

    def __init__(self, findings: Findings, designated: Designated) -> None:
        self._designated = designated
        self._key = "".join(sorted({*designated.hashes, *designated.models})).encode()
        files = [item for item in findings.inputs if item.path in designated.paths or self._reveals(item.path)]
        self.names = self._numbered((item.path for item in files), "{:04}")
        for item in files:
            self.names |= {reference(item.path, at): reference(self.names[item.path], at) for at in item.locators}
        self.names |= self._numbered(designated.models, "model-{}")
        audits = self._numbered((a.name for a in findings.audits if designated.scrub.finds(a.name)), "audit-{}")
        for audit in (audit for audit in findings.audits if audit.name in audits):
            paths = (output.path for probe in audit.probes for output in probe.outputs)
            old, new = (f"/audits/{name}/" for name in (audit.name, audits[audit.name]))
            self.names |= {path: path.replace(old, new, 1) for path in paths}
        self.audits = audits

    def of_sources(self, defendant: Defendant) -> dict[str, str]:
        """For each subfolder, film or document that is not named in the path of any file that keeps its name."""
        hidden = (part.name for part in defendant.sources if all(ref in self.names for ref in part.paths))
        return self._numbered(hidden, "source-{}")

    def _reveals(self, path: str) -> bool:
        """Whether an undesignated file is named after a designated one, or could be taken for an alias."""
        file = PurePosixPath(path)
        folders = file.parent.parts[1 if re.match(r"(?i)plaintiffs?/", path) else 2 :]
        named = any(map(self._designated.scrub.finds, (*folders, file.stem)))
        return named or (path.startswith(PREFIX) and bool(self._key))

    def _numbered(self, names: Iterable[str], form: str) -> dict[str, str]:
        shuffled = sorted(names, key=lambda name: hmac.digest(self._key, name.encode(), "sha256"))
        return {name: PREFIX + form.format(number) for number, name in enumerate(shuffled, start=1)}
