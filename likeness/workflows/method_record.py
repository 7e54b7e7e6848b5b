"""What a record says of how it was made: the specification, the weights, the device and the software."""

import hashlib
from collections.abc import Sequence

from likeness._support import software
from likeness.features.extractors import Extractors
from likeness.method.spec import MethodSpec
from likeness.records.method import Method, Thresholds
from likeness.sets.embedded import EmbeddedSet


def describe_method(
    method: MethodSpec,
    extractors: Extractors,
    sets: Sequence[EmbeddedSet] = (),
    *,
    seed: int = 0,
    audits: bool,
    screening: bool = False,
) -> Method:
    """The settings of characters, of audits and of screening are listed only where they were used."""
    parts = {"character": "character" in extractors, "audit.": audits, "screening.": screening}
    unused = tuple(prefix for prefix, used in parts.items() if not used)
    policy, features = method.finding, b"".join(one.pooled.tobytes() for one in sets)
    return Method(
        backbone=extractors.main.weights.backbone,
        weights_sha256=extractors.main.weights.sha256,
        extractors=extractors.records(),
        device=str(extractors.device),
        precision=extractors.device.precision,
        features_sha256=hashlib.sha256(features).hexdigest() if sets else None,
        seed=seed,
        thresholds=Thresholds(margin=policy.min_margin, agreement=policy.min_agreement, share=policy.min_share),
        specification_sha256=method.sha256,
        settings={one.key: one.value for one in method.settings() if not one.key.startswith(unused)},
        software=software.environment(audits),
        release_sha256=software.release_digest(),
    )
