"""The interval of a counted share."""

from scipy.special import betaincinv

from boundary_gate.advisor.rows import Estimate


def proportion(share: float, total: int) -> Estimate:
    """With its Clopper-Pearson interval, which keeps its coverage however small the total."""
    share = min(max(float(share), 0.0), 1.0)
    count = share * total
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return Estimate(share, (float(low), float(high)))
