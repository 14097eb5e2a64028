from common.text import storable

LONGEST_TOKEN_ON_AVERAGE = 6  # Characters. Real text stays under it.
LONGEST_BLANK_TOKEN = 128  # Indentation is cheap.


class StreamedText:
    """Text as it streams in. A piece may end in the middle of a character."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        self.words = 0
        self.blanks = 0
        self._half_pair = ""

    def add(self, piece: str) -> None:
        if self._half_pair or not piece.isascii():
            piece = self._half_pair + piece
            self._half_pair = piece[-1] if "\ud800" <= piece[-1] <= "\udbff" else ""
            piece = storable(piece.removesuffix(self._half_pair))
        piece = piece.replace("\0", "")
        if not piece:
            return
        continues_word = bool(self.pieces) and not self.pieces[-1][-1].isspace() and not piece[0].isspace()
        words = piece.split()
        self.words += len(words) - continues_word
        self.blanks += len(piece) - sum(map(len, words))
        self.length += len(piece)
        self.pieces.append(piece)

    @property
    def fewest_tokens(self) -> int:
        by_length = (self.length - self.blanks) // LONGEST_TOKEN_ON_AVERAGE
        return max(self.words, by_length, self.blanks // LONGEST_BLANK_TOKEN)

    def __str__(self) -> str:
        return "".join(self.pieces)
