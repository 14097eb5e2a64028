"""Money and measurements as people read them."""

from decimal import Decimal

from providers.facts import to_usd


def dollars(nanos: int) -> str:
    """To the cent, or to two significant digits below ten cents. Something never shows as nothing."""
    amount = to_usd(abs(nanos))
    places = 2 if amount >= Decimal("0.1") or not amount else 1 - amount.adjusted()
    digits = f"{amount:,.{places}f}"
    if places > 2:
        digits = digits.rstrip("0").ljust(4, "0")
    return f"{'−' if nanos < 0 else ''}${digits}"


def dollars_at_least(nanos: int) -> str:
    """Rounded up, for an amount that must be enough."""
    unit = min(10**7, 10 ** max(len(str(nanos)) - 2, 0))
    return dollars(-(-nanos // unit) * unit)


def fine_dollars(nanos: int) -> str:
    """For a statement, whose small lines must be seen to add up."""
    return f"{'−' if nanos < 0 else ''}${to_usd(abs(nanos)):,.6f}"


def exact_dollars(nanos: int | None) -> str | None:
    """For exports."""
    return None if nanos is None else f"{to_usd(nanos):f}"


def round_up(amount: int) -> int:
    """For the top of a chart: to a figure whose half is round too."""
    unit = 10 ** (len(str(amount)) - 1)
    return next(unit * times for times in (1, 2, 4, 6, 8, 10) if unit * times >= amount)


def share(rate: float) -> str:
    """Rounded down, so that only all is 100%."""
    return f"{int(round(100 * rate, 6))}%"


def seconds(ms: float) -> str:
    return f"{ms / 1000:,.1f} s"


def token_rate(per_second: float) -> str:
    """A slow model's keeps its fraction, so that it never shows as nothing."""
    return f"{per_second:.2g}" if per_second < 1 else f"{per_second:,.0f}"


def speed_figures(
    first_token_ms: float | None, duration_ms: float | None, per_second: float | None
) -> list[str]:
    """Those that are known."""
    times = {"to start": first_token_ms, "to finish": duration_ms}
    figures = [f"{seconds(ms)} {name}" for name, ms in times.items() if ms is not None]
    return figures + ([f"{token_rate(per_second)} tokens/s"] if per_second else [])


def reply_figures(
    output_tokens: int,
    cost_nanos: int | None,
    first_token_ms: int | None,
    duration_ms: int | None,
    per_second: float | None,
    *,
    estimated: bool,
) -> str:
    about = "≈" if estimated else ""
    figures = [f"{about}{output_tokens:,} token{'' if output_tokens == 1 else 's'}"]
    if cost_nanos is None:
        figures.append("price unknown")
    else:
        figures.append(about + dollars(cost_nanos) if cost_nanos else "free")
    return " · ".join(figures + speed_figures(first_token_ms, duration_ms, per_second))
