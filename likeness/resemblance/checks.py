"""The checks that `decision.decide` applies to a finding. Each reads its measurement, and is left out without it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from likeness.method.resemblance import FindingPolicy
from likeness.records.codes import CheckCode, Finding
from likeness.records.resemblance import Check, SurfaceCue, Variation
from likeness.resemblance import rule
from likeness.resemblance.measurements import CueMetrics, Measurements, Position


@dataclass(frozen=True)
class _Result:
    met: bool | None
    """Whether the check's condition holds, or None where there is nothing to test."""
    binding: bool = True
    """Whether not meeting it counts against the finding."""
    figures: dict[str, int | float] = field(default_factory=dict)
    trials: Sequence[Variation] = ()


def apply_checks(measured: Measurements, finding: Finding, policy: FindingPolicy) -> list[Check]:
    """`finding` is the rule's answer, which the checks put to the test."""
    checks = []
    for code in CheckCode:
        if result := _CHECKS[code](measured, finding, policy):
            informs = code in policy.advisory_checks or not (result.met or result.binding)
            checks.append(
                Check(
                    code=code,
                    tested=finding,
                    met=result.met,
                    passed=None if informs else result.met,
                    figures=result.figures,
                    trials=[*result.trials],
                )
            )
    return checks


def surface_cues(cues: Iterable[CueMetrics], policy: FindingPolicy) -> list[SurfaceCue]:
    return [
        SurfaceCue(
            name=cue.name,
            separation=cue.accuracy,
            share=cue.share,
            tells_apart=cue.accuracy >= policy.min_cue_accuracy,
            shared=cue.accuracy >= policy.min_cue_accuracy and cue.share >= policy.min_cue_share,
        )
        for cue in cues
    ]


def _comparison_set_left_out(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    if measured.variations is None:
        return None
    trials = [_variation(position, policy, name) for name, position in measured.variations.without_set.items()]
    return _stable(trials, finding)


def _reference_works_left_out(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    if measured.variations is None:
        return None
    return _stable([_variation(position, policy) for position in measured.variations.without_fold], finding)


def _surface_removed(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    """A resemblance must keep a lower margin and agreement. A denial must not turn into a resemblance."""
    if measured.variations is None:
        return None
    position = measured.variations.without_surface
    trial = _variation(position, policy)
    met = {
        Finding.RESEMBLES: trial.margin >= policy.denial_margin and trial.agreement >= policy.denial_agreement,
        Finding.DOES_NOT_RESEMBLE: trial.finding != Finding.RESEMBLES,
    }
    return _Result(met.get(finding), figures={"images": len(position.image_margins)}, trials=[trial])


def _subsets(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    if measured.clusters is None:
        return None
    alone = [rule.reason_for(position, policy).finding for position in (*measured.clusters, *measured.sources)]
    met = None if finding == Finding.INCONCLUSIVE else not any(_opposed(one, finding) for one in alone)
    return _Result(met, figures={"clusters": len(measured.clusters), "resembling": alone.count(Finding.RESEMBLES)})


def _surface_cues(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    """It only warns. Whether the finding rests on a cue is tested by removing the surface."""
    cues = surface_cues(measured.cues, policy)
    return _Result(not any(cue.shared for cue in cues), binding=False) if cues else None


def _unrelated_pictures(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    if (position := measured.unrelated) is None:
        return None
    figures = {"score": measured.unrelated_score, "margin": position.margin, "agreement": position.agreement}
    return _Result(rule.reason_for(position, policy).finding != Finding.RESEMBLES, figures=figures)


def _independent_works(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    if (counts := measured.counts) is None:
        return None
    figures: dict[str, int | float] = {
        "images": counts.works,
        "distinct": counts.distinct,
        "groups": counts.sources,
        "in_other_sets": measured.images_in_other_sets,
    }
    return _Result(counts.distinct >= policy.min_works, figures=figures)


def _heat_maps_random_head(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    """The maps are offered as support for a resemblance, so both checks on them bind only there."""
    if not measured.explanations:
        return None
    correlation = round(fmean(one.random_head_correlation for one in measured.explanations), 4)
    met = correlation < policy.max_random_correlation
    return _Result(met, binding=finding == Finding.RESEMBLES, figures={"correlation": correlation})


def _heat_maps_region_blurred(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    if not measured.explanations:
        return None
    salient = fmean(one.fall_without_salient for one in measured.explanations)
    elsewhere = fmean(one.fall_without_random for one in measured.explanations)
    figures = {"fall": salient, "fall_elsewhere": elsewhere}
    return _Result(salient > max(elsewhere, 0), binding=finding == Finding.RESEMBLES, figures=figures)


def _autoencoder_colours(measured: Measurements, finding: Finding, policy: FindingPolicy) -> _Result | None:
    """An autoencoder that repaints the plaintiff's works could make them look like anything that the model draws."""
    if measured.colour_change is None:
        return None
    change = round(measured.colour_change, 4)
    met = change <= policy.max_colour_change if finding == Finding.RESEMBLES else None
    return _Result(met, figures={"change": change})


def _variation(position: Position, policy: FindingPolicy, left_out: str | None = None) -> Variation:
    finding = rule.reason_at_any_size(position, policy).finding
    return Variation(left_out=left_out, finding=finding, margin=position.margin, agreement=position.agreement)


def _stable(trials: Sequence[Variation], finding: Finding) -> _Result:
    """No trial may give the opposite finding, and at least one must repeat a resemblance."""
    if not trials or finding == Finding.INCONCLUSIVE:
        return _Result(None, trials=trials)
    repeated = finding != Finding.RESEMBLES or any(trial.finding == finding for trial in trials)
    return _Result(repeated and not any(_opposed(trial.finding, finding) for trial in trials), trials=trials)


def _opposed(first: Finding, second: Finding) -> bool:
    return {first, second} == {Finding.RESEMBLES, Finding.DOES_NOT_RESEMBLE}


_CHECKS: dict[CheckCode, Callable[[Measurements, Finding, FindingPolicy], _Result | None]] = {
    CheckCode.COMPARISON_SET_LEFT_OUT: _comparison_set_left_out,
    CheckCode.REFERENCE_WORKS_LEFT_OUT: _reference_works_left_out,
    CheckCode.SURFACE_REMOVED: _surface_removed,
    CheckCode.SUBSETS: _subsets,
    CheckCode.SURFACE_CUES: _surface_cues,
    CheckCode.UNRELATED_PICTURES: _unrelated_pictures,
    CheckCode.INDEPENDENT_WORKS: _independent_works,
    CheckCode.HEAT_MAPS_RANDOM_HEAD: _heat_maps_random_head,
    CheckCode.HEAT_MAPS_REGION_BLURRED: _heat_maps_region_blurred,
    CheckCode.AUTOENCODER_COLOURS: _autoencoder_colours,
}
