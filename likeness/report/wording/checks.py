"""The name of each check, and the sentence that says what it saw."""

from collections.abc import Callable, Sequence

from likeness.records.codes import CheckCode, Finding
from likeness.records.resemblance import Check, SurfaceCue
from likeness.report import phrases
from likeness.report.wording.settings import StatedSettings

Cues = Sequence[SurfaceCue]


def worded_check(check: Check, cues: Cues, stated: StatedSettings) -> Check:
    name, sentence = _WORDING[CheckCode(check.code or "")]
    trials = [
        trial.model_copy(update={"condition": _condition(check, trial.left_out, number)})
        for number, trial in enumerate(check.trials, start=1)
    ]
    check = check.model_copy(update={"name": name, "trials": trials})
    return check.model_copy(update={"sentence": sentence(check, cues, stated)})


def _condition(check: Check, left_out: str | None, number: int) -> str:
    if check.code == CheckCode.SURFACE_REMOVED:
        return "surface removed"
    return f"without part {number}" if left_out is None else f"without {left_out}"


def _repeated(check: Check, how: str) -> str:
    same = sum(trial.finding == check.tested for trial in check.trials)
    sentence = (
        f"With no minimum number of works or sets, the rule gives the same answer in {same} of "
        f"{len(check.trials)} trials with {how}"
    )
    if check.tested == Finding.INCONCLUSIVE:
        return f"{sentence}."
    opposite = [trial.condition for trial in check.trials if trial.finding not in (check.tested, Finding.INCONCLUSIVE)]
    return f"{sentence}, and the opposite answer in{': ' + '; '.join(opposite) if opposite else ' none'}."


def _comparison_set_left_out(check: Check, cues: Cues, stated: StatedSettings) -> str:
    if not check.trials:
        return "There is only one comparison set, so none can be left out."
    return _repeated(check, "one comparison set left out at a time")


def _reference_works_left_out(check: Check, cues: Cues, stated: StatedSettings) -> str:
    return _repeated(check, f"one of {len(check.trials)} parts of the reference works left out at a time")


def _surface_removed(check: Check, cues: Cues, stated: StatedSettings) -> str:
    (trial,) = check.trials
    seen = (
        f"With colour, contrast, size, compression and edges made alike in {check.figures['images']} of the set's "
        f"images and in a sample of the reference works, the margin is {stated.measure(trial.margin)} and the "
        f"agreement {stated.measure(trial.agreement)}."
    )
    if check.tested == Finding.RESEMBLES:
        return seen + stated.fill(" A resemblance must keep <finding.denial_margin> and <finding.denial_agreement>.")
    if check.tested == Finding.DOES_NOT_RESEMBLE:
        return f"{seen} The rule then {'does not say' if check.met else 'says'} that the set resembles."
    return seen


def _subsets(check: Check, cues: Cues, stated: StatedSettings) -> str:
    opening = (
        "The set splits into two clusters" if check.figures["clusters"] else "The set does not split into clusters"
    )
    if check.met is None:
        alone = ", and a cluster or source taken alone resembles the plaintiff's works"
        return f"{opening}{alone if check.figures['resembling'] else ''}."
    return f"{opening}, and {'no' if check.met else 'a'} cluster or source taken alone gives the opposite answer."


def _surface_cues(check: Check, cues: Cues, stated: StatedSettings) -> str:
    telling, shared = [cue.name for cue in cues if cue.tells_apart], [cue.name for cue in cues if cue.shared]
    if not telling:
        return (
            f"No one cue ({', '.join(cue.name for cue in cues)}) tells the plaintiff's works from the comparison sets."
        )
    ending = f"is like the plaintiff's in {phrases.listed(shared)}" if shared else "does not share that"
    by = " or ".join(telling)
    return f"The plaintiff's works can be told from the comparison sets by {by} alone. This set {ending}."


def _unrelated_pictures(check: Check, cues: Cues, stated: StatedSettings) -> str:
    margin, agreement = (stated.measure(check.figures[name]) for name in ("margin", "agreement"))
    return (
        f"Drawings of teapots, stripes and noise score {phrases.score(check.figures['score'])}, with a margin of "
        f"{margin} and an agreement of {agreement}. "
        f"The rule {'does not say' if check.met else 'says'} that they resemble the plaintiff's works."
    )


def _independent_works(check: Check, cues: Cues, stated: StatedSettings) -> str:
    return (
        "Images: {images}. Distinct works, counting near-duplicates and neighbouring frames once: {distinct}. "
        "Independent groups: {groups}. Images that also appear in another set: {in_other_sets}."
    ).format_map(check.figures)


def _heat_maps_random_head(check: Check, cues: Cues, stated: StatedSettings) -> str:
    return stated.fill(
        f"The heat maps {'change' if check.met else 'hardly change'} when the classifier is replaced by a random one "
        f"(rank correlation {stated.measure(check.figures['correlation'])}; under <finding.max_random_correlation> "
        "is required)."
    )


def _heat_maps_region_blurred(check: Check, cues: Cues, stated: StatedSettings) -> str:
    return stated.fill(
        "Blurring the most salient <resemblance.saliency.blurred_share%> of an image changes the plaintiff's log-odds "
        f"by {-check.figures['fall']:+.2f}, and as much blur at random places by "
        f"{-check.figures['fall_elsewhere']:+.2f}. "
        f"The maps {'mark' if check.met else 'are not shown to mark'} what raises the score."
    )


def _autoencoder_colours(check: Check, cues: Cues, stated: StatedSettings) -> str:
    return stated.fill(
        "Passing through the model's autoencoder changes the colours of the plaintiff's works by "
        f"{stated.measure(check.figures['change'])} on a scale of 0 to 1. A finding that its outputs resemble them "
        "allows <finding.max_colour_change>."
    )


_WORDING: dict[CheckCode, tuple[str, Callable[[Check, Cues, StatedSettings], str]]] = {
    CheckCode.COMPARISON_SET_LEFT_OUT: ("Each comparison set left out", _comparison_set_left_out),
    CheckCode.REFERENCE_WORKS_LEFT_OUT: ("Reference works left out", _reference_works_left_out),
    CheckCode.SURFACE_REMOVED: ("Surface removed", _surface_removed),
    CheckCode.SUBSETS: ("One set or several", _subsets),
    CheckCode.SURFACE_CUES: ("Surface cues", _surface_cues),
    CheckCode.UNRELATED_PICTURES: ("Unrelated pictures", _unrelated_pictures),
    CheckCode.INDEPENDENT_WORKS: ("Duplicates and sources", _independent_works),
    CheckCode.HEAT_MAPS_RANDOM_HEAD: ("Heat maps, head randomised", _heat_maps_random_head),
    CheckCode.HEAT_MAPS_REGION_BLURRED: ("Heat maps, region deleted", _heat_maps_region_blurred),
    CheckCode.AUTOENCODER_COLOURS: ("Works kept by the autoencoder", _autoencoder_colours),
}
