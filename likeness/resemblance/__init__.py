"""Whether a set has the plaintiff's manner: the CSD-basic score, the measurements, the checks and the decision."""
