from common.refusals import Refusal


class VaultError(Exception):
    """Its text is fit to show to the vault's owner."""


class VaultLocked(Refusal):
    """A view that lets this through sends the user to unlock the vault, and then to `back`."""

    status = 423

    def __init__(self, back: str = "", *, made_something: bool = False) -> None:
        super().__init__("vault_locked", "Your vault is locked.")
        self.back = back
        self.made_something = made_something  # So sending the form again would make a second.


class WrongPassword(VaultError):
    def __init__(self) -> None:
        super().__init__("That is not the vault's password. It may differ from your sign-in password.")


class TooManyAttempts(VaultError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many wrong passwords. Try again in {seconds} seconds; your keys are safe.")
        self.seconds = seconds


class ServerKeyMismatch(VaultError):
    def __init__(self) -> None:
        super().__init__(
            "This server's vault key is not the one that sealed your vault. Your password may well be "
            "right, so do not reset: ask the operator to restore SPARRING_VAULT_KEY."
        )


class StoreUnavailable(Refusal):
    status = 503

    def __init__(self) -> None:
        super().__init__(
            "vault_unavailable", "The server cannot reach open vaults just now. Try again in a moment."
        )


class UnreadableKey(VaultError):
    def __init__(self, message: str = "") -> None:
        super().__init__(message or "The saved key no longer opens for this address. Enter the key again.")
