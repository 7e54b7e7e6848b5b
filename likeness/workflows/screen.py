"""`likeness screen`: the assets one by one, the decisions on them, the folders, any model, and the outputs."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from likeness._support.atomic import claiming, require_new
from likeness._support.cache import Cache
from likeness._support.defaults import DeviceName
from likeness._support.progress import track
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.settings import AuditTable, checked
from likeness.evidence.works import Reader
from likeness.method.spec import MethodSpec
from likeness.records import decisions as deciding
from likeness.records.audits import Audit
from likeness.records.screening import IGNORED, Asset, Calibration, Holder, Screening
from likeness.report.pdf import load_weasyprint
from likeness.report.wording.audits import worded_audit
from likeness.report.wording.settings import StatedSettings
from likeness.resemblance.classifier import fitting
from likeness.screening import outputs
from likeness.screening.escalation import write_case
from likeness.screening.folders import FolderJudge
from likeness.screening.screener import Job, Screener
from likeness.workflows.method_record import describe_method
from likeness.workflows.networks import find_suspect

if TYPE_CHECKING:
    from likeness.diffusion.checkpoint import Checkpoint

BATCH = 256
CLUSTER_BATCH = 32


def screen_assets(
    library: str | Path,
    assets: str | Path,
    out: str | Path,
    *,
    false_alarms: float = 0.01,
    decisions: str | Path | None = None,
    ignore: Sequence[str] = (),
    date: datetime.date | None = None,
    case_for: str | None = None,
    audit: Mapping[str, object] | None = None,
    scheduler: str | None = None,
    cache_dir: str | Path | None = None,
    device: DeviceName = "auto",
) -> Screening:
    """Screen every file under `assets` against a library of protected works, and write the results to `out`.

    Args:
        library: Holds a subfolder of works for each rights holder.
        assets: The files to screen.
        out: The folder for the results.
        false_alarms: The share of innocent assets to flag for their manner.
        decisions: The reviewers' decisions. By default, `decisions.json` in `out`.
        ignore: Patterns for files that are not to be screened, such as `*.json`.
        date: The day on which licences are checked for expiry. By default, today.
        case_for: A holder for whom to write a case folder too, under `out/cases/`.
        audit: The keys of an `[[audit]]`, to audit that model for each holder.
        scheduler: The address of a Dask cluster.
        cache_dir: Where to keep the features. By default, under `out`.
        device: Where the networks run: `auto`, `cpu`, `cuda` or `mps`.

    Returns:
        The content of `screening.json`, with `open_assets` and `needs_attention`.

    Raises:
        IntakeError: A folder, a work of the library or the decisions cannot be used.
        SetupError: The weights, the device, Pango, the cluster or an extra is not available.
    """
    library, assets, out = (Path(folder).resolve() for folder in (library, assets, out))
    cache_dir = Path(cache_dir or out / layout.CACHE).resolve()
    _check_call(library, assets, [out, cache_dir], false_alarms)
    if decisions and not Path(decisions).is_file():
        raise IntakeError(f"{decisions} does not exist. Check the path, or leave --decisions off.")
    today = date or datetime.date.today()
    decided = deciding.Decisions(Path(decisions or out / deciding.FILE), today)
    suspect = find_suspect(checked(AuditTable, **audit, name="holder", concept="holder"), Path()) if audit else None
    if case_for is not None:
        _check_holder(library, case_for)
        require_new(out / "cases" / case_for)
    load_weasyprint()
    with claiming(out / layout.CACHE), fitting():
        screener = Screener(Job(library, assets, false_alarms, Cache(cache_dir), device, MethodSpec()))
        found = [_with_decisions(asset, decided) for asset in _screen(screener, ignore, scheduler)]
        judge, manners = FolderJudge(screener), screener.manners
        with outputs.publishing(out) as draft:
            audits = _audit(screener, judge, audit, suspect, draft / layout.REPORT) if audit and suspect else {}
            method = describe_method(screener.job.method, screener.extractors, audits=bool(audit), screening=True)
            screening = Screening(
                date=today,
                assets=sorted(found, key=_urgency, reverse=True),
                folders=judge.findings(found),
                holders=_shares(screener, found),
                characters=screener.characters.folders,
                calibration=manners
                and Calibration(
                    asked=false_alarms, strangers_flagged=manners.strangers_flagged, own_flagged=manners.own_flagged
                ),
                audits={name: worded_audit(one, StatedSettings(method)) for name, one in audits.items()},
                library=screener.hashes,
                not_used=screener.not_used,
                method=method,
            )
            outputs.write(screening, screener, decided.every, draft)
        if case_for is not None:
            write_case(screening, screener, judge, case_for, out / "cases" / case_for)
    return screening


def _check_call(library: Path, assets: Path, written: list[Path], false_alarms: float) -> None:
    problems = [f"{folder} is not a folder. Check the path." for folder in (library, assets) if not folder.is_dir()]
    problems += [
        f"{place} is inside {folder}, and would be screened. Choose a place outside it."
        for place in written
        for folder in (library, assets)
        if place.is_relative_to(folder)
    ][:1]
    problems += [
        f"{folder} is inside {written[0]}, among the results. Choose another --out."
        for folder in (library, assets)
        if any(folder.is_relative_to(written[0] / name) for name in outputs.OWN_FOLDERS)
    ]
    if not 0 < false_alarms <= 0.5:
        problems.append(f"The rate of false alarms cannot be {false_alarms}. Give a share, such as 0.01 for 1%.")
    if problems:
        raise IntakeError(*problems)


def _check_holder(library: Path, name: str) -> None:
    if name not in {folder.name for folder in library.iterdir() if folder.is_dir()}:
        raise IntakeError(f"{library} has no holder named {name}. Give the name of one of its folders.")


def _screen(screener: Screener, ignore: Sequence[str], scheduler: str | None) -> list[Asset]:
    listing = layout.list_files(screener.job.assets, ignored={".git"})
    if listing.problems:
        raise IntakeError(*listing.problems)
    ignored = {path for path in listing.files if any(fnmatch(path.lower(), pattern.lower()) for pattern in ignore)}
    paths, size = [path for path in listing.files if path not in ignored], CLUSTER_BATCH if scheduler else BATCH
    batches = [paths[start : start + size] for start in range(0, len(paths), size)]
    if scheduler:
        from likeness.screening.cluster import screen_on

        results = screen_on(scheduler, screener, batches)
    else:
        results = map(screener.screen, batches)
    screened = [*track(chain.from_iterable(results), "Screening", len(paths))]
    return screened + [Asset(path=path, sha256=None, status=IGNORED) for path in sorted(ignored)]


def _audit(
    screener: Screener, judge: FolderJudge, options: Mapping[str, object], suspect: Checkpoint, report: Path
) -> dict[str, Audit]:
    """Each holder is asked for by the name of its folder."""
    from likeness.audit.outputs import OutputStore
    from likeness.audit.run import Auditor
    from likeness.diffusion.model import Model
    from likeness.workflows.audit import run_audit

    method, extractors, audits = screener.job.method, screener.extractors, {}
    auditor = Auditor(method, extractors, OutputStore(report, Reader(extractors.cache, method.media)))
    model = Model(suspect, extractors.device, extractors.cache)
    for number, holder in enumerate(screener.holders, start=1):
        concept = holder.name.replace("_", " ").replace("-", " ")
        table = checked(AuditTable, **options, name=f"holder-{number}", concept=concept)
        audits[holder.name] = run_audit(auditor, table, model, judge.as_case(holder))
    return audits


def _with_decisions(asset: Asset, decisions: deciding.Decisions) -> Asset:
    flags = [
        f.model_copy(update={"decision": decisions.on(asset.sha256 or "", f.holder, f.subject)}) for f in asset.flags
    ]
    return asset.model_copy(update={"flags": sorted(flags, key=lambda flag: flag.urgency[:2], reverse=True)})


def _urgency(asset: Asset) -> tuple[object, ...]:
    """Open flags, then assets that could not be screened, then decided flags, then the rest by their manner."""
    is_open, strength, score = asset.flags[0].urgency if asset.flags else (False, 0, asset.manner or 0)
    return is_open, asset.unscreened, bool(asset.flags), strength, score


def _shares(screener: Screener, assets: list[Asset]) -> list[Holder]:
    """A flag that a reviewer found different, or on a work that the firm owns, earns the holder nothing."""
    counts: Counter[tuple[str, str]] = Counter()
    shares: dict[str, float] = defaultdict(float)
    for asset in assets:
        standing = [f for f in asset.flags if not (f.decision and f.decision.verdict in ("different", "owned"))]
        counts.update({(flag.holder, flag.reason) for flag in standing})
        for name in (names := sorted({flag.holder for flag in standing})):
            shares[name] += 1 / len(names)
    total = sum(shares.values()) or 1
    holders = [
        Holder(
            name=holder.name,
            works=len(holder.works),
            manner_judged=bool(screener.manners) and holder in screener.judged,
            corresponding=counts[holder.name, "corresponds"],
            with_character=counts[holder.name, "character"],
            resembling=counts[holder.name, "resembles"],
            share=shares[holder.name] / total,
        )
        for holder in screener.holders
    ]
    return sorted(holders, key=lambda holder: -holder.share)
