from arena.models.agent import Proposal, Step
from arena.models.chats import (
    MAX_MEMORY_CHARACTERS,
    Attachment,
    Chat,
    Exchange,
    HeldFile,
    Overrides,
    Profile,
    Question,
)
from arena.models.comparisons import (
    MAX_COLUMNS,
    MIN_COLUMNS,
    Column,
    ColumnVersion,
    Comparison,
    Contender,
    MergeSource,
    PastTurn,
)
from arena.models.promptsets import ANSWERED, Answer, Entrant, PromptSet, SetPrompt

__all__ = [
    "ANSWERED",
    "MAX_COLUMNS",
    "MAX_MEMORY_CHARACTERS",
    "MIN_COLUMNS",
    "Answer",
    "Attachment",
    "Chat",
    "Column",
    "ColumnVersion",
    "Comparison",
    "Contender",
    "Entrant",
    "Exchange",
    "HeldFile",
    "MergeSource",
    "Overrides",
    "PastTurn",
    "Profile",
    "PromptSet",
    "Proposal",
    "Question",
    "SetPrompt",
    "Step",
]
