from providers.errors import Failure, ProviderError

MEGABYTE = 1024 * 1024


class LineSplitter:
    """Splits on CR and LF bytes only, since other line separators occur inside JSON strings."""

    def __init__(self, max_megabytes: int) -> None:
        self._max_megabytes = max_megabytes
        self._unfinished = bytearray()

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = chunk.replace(b"\r", b"\n").split(b"\n")
        if lines:
            lines[0] = bytes(self._unfinished) + lines[0]
            self._unfinished.clear()
        self._unfinished += rest
        if len(self._unfinished) > self._max_megabytes * MEGABYTE:
            raise ProviderError(Failure.GARBLED, f"one line of it was over {self._max_megabytes} MB")
        return [line for line in lines if line]

    def rest(self) -> bytes:
        """The last line, if nothing ended it."""
        return bytes(self._unfinished)
