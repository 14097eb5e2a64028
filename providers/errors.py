"""Every way a provider can fail, as a few kinds with plain words."""

from enum import StrEnum

from providers.allowances import Allowance


class Failure(StrEnum):
    BAD_KEY = "bad_key"
    FORBIDDEN = "forbidden"
    NO_CREDIT = "no_credit"
    BAD_REQUEST = "bad_request"
    TOO_LONG = "too_long"
    NOT_FOUND = "not_found"
    RATE_LIMITED = "rate_limited"
    OVERLOADED = "overloaded"
    UNREACHABLE = "unreachable"
    WRONG_ADDRESS = "wrong_address"
    REFUSED_ADDRESS = "refused_address"
    TIMED_OUT = "timed_out"
    CUT_OFF = "cut_off"
    GARBLED = "garbled"
    DOWNLOAD = "download"
    BUILTIN = "builtin"


PLAIN_WORDS = {
    Failure.BAD_KEY: "The provider refused the key. Enter it again under Providers.",
    Failure.FORBIDDEN: "The provider does not allow this. Check the key, and what it may be used for.",
    Failure.NO_CREDIT: "The account at the provider is out of credit or quota. Top it up, then try again.",
    Failure.BAD_REQUEST: "The provider did not accept the request. Try other settings or another model.",
    Failure.TOO_LONG: "The prompt is longer than this model can read. Shorten it or pick a larger model.",
    Failure.NOT_FOUND: "The provider knows no such model or address. Check both under Providers.",
    Failure.RATE_LIMITED: "The provider is limiting this key's rate. Wait a little, then try again.",
    Failure.OVERLOADED: "The provider is overloaded or has a fault. Try again in a moment.",
    Failure.UNREACHABLE: "The provider could not be reached. Check that it is running, and its address.",
    Failure.WRONG_ADDRESS: "No model server answers at that address. Correct it under Providers.",
    Failure.REFUSED_ADDRESS: "This site does not call that address. Change it, or ask the operator.",
    Failure.TIMED_OUT: "The provider took too long. Try again, or allow this connection more time.",
    Failure.CUT_OFF: "The provider's answer broke off. What arrived is kept; try again for the whole.",
    Failure.GARBLED: "The answer was not in the provider's format. Check the connection's address.",
    Failure.DOWNLOAD: "The model could not be downloaded. Check the network and the disk, then try again.",
    Failure.BUILTIN: "The built-in model stopped, perhaps for lack of memory. Try again, or a smaller one.",
}
MAX_DETAIL_LENGTH = 400


class ProviderError(Exception):
    """Its text is fit to show to the connection's owner, and to nobody else."""

    def __init__(
        self, kind: Failure, detail: str = "", *, rejected: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(kind)
        self.kind = kind
        self.detail = detail
        self.rejected = rejected  # The provider did no work, so there is nothing to pay.
        self.retry_after = retry_after
        self.parameter = ""  # The optional part of the request that the provider objected to.
        self.allowance: Allowance | None = None  # A shorter answer within it might be accepted.
        self.advice = PLAIN_WORDS[kind]

    def __str__(self) -> str:
        detail = "".join(filter(str.isprintable, " ".join(self.detail.split())[:MAX_DETAIL_LENGTH]))
        return f"{self.advice} ({detail})" if detail else self.advice
