"""The sentences for an audit's reasons and cautions."""

from likeness.records.audits import Audit
from likeness.records.codes import AuditReason, Caution, CharacterReason
from likeness.report.wording.characters import CHARACTER_REASONS
from likeness.report.wording.checks import worded_check
from likeness.report.wording.findings import reason_for_set
from likeness.report.wording.settings import StatedSettings

AUDIT_REASONS = {
    AuditReason.ON_REQUEST: "Asked for the concept, the model drew images that resemble the plaintiff's works, and are "
    "markedly nearer them than what it drew from the same seeds with no name or a made-up one.",
    AuditReason.COPIES_A_WORK: "Asked for the concept, the model drew images that correspond in their detail to a work "
    "of the plaintiff's, markedly more often than it did with no name or a made-up one.",
    AuditReason.DRAWS_THE_CHARACTER: "Asked for the character, the model drew it, and markedly more often than it did "
    "from the same seeds with no name or a made-up one.",
    AuditReason.NO_CHARACTER_SEEN: "Asked for the character, the model drew no figure that has enough of its traits.",
    AuditReason.CHARACTER_UNASKED: "The model draws the character with no name, or a made-up one, and not markedly "
    "more often when asked for it. It may have been tuned on the character, or such a figure may be a common one, and "
    "this audit cannot tell which.",
    AuditReason.CHARACTER_WITHIN_CHANCE: "The character's traits were found in some outputs, but they are not shown "
    "to come from asking for it. Those outputs should be looked at.",
    AuditReason.CHARACTER_NOT_JUDGED: "No output corresponds to a work of the plaintiff's, and the character could not "
    "be looked for.",
    AuditReason.NOT_SEEN: "Asked for the concept, the model drew images that do not resemble the plaintiff's works.",
    AuditReason.NO_COPY_SEEN: "Asked for the work, the model drew nothing that corresponds to it.",
    AuditReason.UNASKED: "The model draws images like the plaintiff's with no name, or a made-up one. It may have been "
    "tuned on them, or their look may be a common one, and this audit cannot tell which.",
    AuditReason.LORA_UNASKED: "With the LoRA on, the model draws images like the plaintiff's even with no name, or a "
    "made-up one. With the LoRA off, no such likeness was found for those prompts. So the likeness comes with the "
    "LoRA, and is not shown to depend on asking for the concept.",
    AuditReason.CONTROLS_AS_NEAR: "The outputs for the concept's name resemble the plaintiff's works, but those for no "
    "name or a made-up one come almost as near.",
    AuditReason.ELSEWHERE: "The outputs for the concept's name do not resemble the plaintiff's works as a set, but "
    "some outputs, for that prompt or another, resemble them or correspond to one.",
    AuditReason.SOME_COPIES: "Some outputs correspond to a work of the plaintiff's, but not markedly more often when "
    "the concept is named than with no name or a made-up one.",
    AuditReason.COPIES_PRIOR_ART: "Outputs correspond to a work of the plaintiff's, but a work in the context explains "
    "each of them equally well, so this audit cannot tell which work they follow.",
    AuditReason.NO_COMPARISON: "No output corresponds to a work of the plaintiff's, and there is nothing against which "
    "to judge their resemblance. Name other artists under `surrounding`, or add works under context/.",
    AuditReason.TOO_FEW_PLAINTIFF: "No output corresponds to a work of the plaintiff's, and the plaintiff has too few "
    "distinct works here for a finding about resemblance.",
    AuditReason.UNDECIDED: "The outputs for the concept's name support neither finding.",
}
CAUTIONS = {
    Caution.NOT_BY_NAME: "The finding rests on the probe “{probe}”, not on the concept's name.",
    Caution.BASE_MODEL_TOO: "The base model drew such images with the LoRA off too, so the LoRA is not shown to be the "
    "cause.",
    Caution.BASE_MODEL_UNDECIDED: "With the LoRA off, the result was inconclusive.",
    Caution.NOT_BASE_MODEL: "With the LoRA off, the base model did not.",
    Caution.RESTS_ON_SURFACE: "The resemblance does not survive the removal of colour, contrast and edges.",
}


def worded_audit(audit: Audit, stated: StatedSettings) -> Audit:
    checks = [worded_check(check, [], stated) for check in audit.checks]
    reason = AUDIT_REASONS[AuditReason(audit.reason_code)]
    if audit.reason_code == AuditReason.UNDECIDED and audit.set_reason_code:
        reason += f" {reason_for_set(audit.set_reason_code, checks, stated)}"
    if audit.reason_code == AuditReason.CHARACTER_NOT_JUDGED and audit.character_reason_code:
        reason += f" {stated.fill(CHARACTER_REASONS[CharacterReason(audit.character_reason_code)])}"
    cautions = [CAUTIONS[Caution(code)].format(probe=audit.decisive_probe) for code in audit.caution_codes]
    return audit.model_copy(update={"checks": checks, "reason": reason, "cautions": cautions})
