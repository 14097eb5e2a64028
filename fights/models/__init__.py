from fights.models.exhibits import Exhibit
from fights.models.fights import Fight, Fighter, Referee
from fights.models.hidden import HiddenQuestion
from fights.models.keywords import Keyword
from fights.models.ledger import Claim, Ledger, LedgerKeeper, Move, TurnReading
from fights.models.memos import Memo, MemoNote, MemoPoint, MemoWriter
from fights.models.panels import Judge, JudgeReading, Panel
from fights.models.transcript import SPOKEN, Attempt, Card, Question, Reading, Turn
from fights.models.votes import HeldVote, Reveal, Vote

__all__ = [
    "SPOKEN",
    "Attempt",
    "Card",
    "Claim",
    "Exhibit",
    "Fight",
    "Fighter",
    "HeldVote",
    "HiddenQuestion",
    "Judge",
    "JudgeReading",
    "Keyword",
    "Ledger",
    "LedgerKeeper",
    "Memo",
    "MemoNote",
    "MemoPoint",
    "MemoWriter",
    "Move",
    "Panel",
    "Question",
    "Reading",
    "Referee",
    "Reveal",
    "Turn",
    "TurnReading",
    "Vote",
]
