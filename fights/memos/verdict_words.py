"""Finds a verdict in the writer's own words. Who came through is for the judges to say."""

import re
from collections.abc import Iterable

CONTEST = r"(?:debate|argument|fight|exchange|contest|day)"
CASE = r"(?:case|side|position|arguments?|debater|speaker)"
CHOICE = r"(?:choice|option|answer|decision|pick)"
WINS = r"(?:wins?|won|prevail(?:s|ed)?|triumph(?:s|ed)?|loses?|lost)"
SURELY = r"(?:clearly|decisively|firmly|easily|obviously|plainly|outright|overall|hands down)"
OF_THE_DEBATE = [
    r"\b(?:verdict|unanimous(?:ly)?|out-?argued)\b",
    rf"\b{WINS} (?:the|this) {CONTEST}\b|\bargued (?:better|best)\b|\b(?:came|comes) through firmly\b",
    r"\b(?:I|we|this memo|the panel|the judges) (?:\w+ly )?(?:recommends?|concludes?|chose|favou?rs?)\b",
    r"\b(?:recommendation|conclusion|bottom line):|^result:|\b(?:result|conclusion) is firm\b",
]
OF_AN_OPTION = [
    r"\b(?:winner|loser|victor)\b",
    r"\b(?:gewinner|sieger|gagnant|vainqueur|ganador|vencedor|vincitore|победитель)\b|获胜|胜出|勝者",
    rf"\b{SURELY} {WINS}\b|\b{WINS},? {SURELY}\b",
    r"\b(?:wins|has won|prevails|prevailed)\s*(?:[.!;:,]|$)",
    r"\b(?:came|comes) out (?:ahead|on top)\b",
    rf"\b(?:stronger|strongest|weaker|better|winning|losing|more convincing) {CASE}\b",
    rf"\b{CASE} (?:is|was|are|were) (?:\w+ )?(?:stronger|weaker|better|right|correct|superior)\b",
    rf"\bthe (?:clear|obvious|right|correct|best|better|only sensible) {CHOICE}\b",
    r"^(?:you should |so |just )?(?:choose|pick|go with)\b(?!.*\b(?:if|unless|when|and|to)\b)",
]
# The writer is asked to say which option gains on what condition.
CONDITIONAL = re.compile(
    r"(?:(?:if(?! anything)|unless|wenn|falls|si|se|если)\b|如果|若)(?!.*[.!?;]\s+[^\W\d])", re.IGNORECASE
)


def gives_a_verdict(text: str, names: Iterable[str], question: str) -> bool:
    """A question may itself be about a winner or a verdict, and its own words are then no sign of one."""
    signs = OF_THE_DEBATE if CONDITIONAL.match(text) else OF_THE_DEBATE + OF_AN_OPTION
    fighter = "|".join(map(re.escape, names))
    of_a_fighter = (
        rf"(?<!\w)(?:{fighter}) (?:has |{SURELY} )?(?:(?:wins|won|prevail\w+)\b(?! on\b)|is right\b)"
    )
    found = [*re.findall("|".join(signs), text, re.IGNORECASE), *re.findall(of_a_fighter, text)]
    return any(words.casefold() not in question.casefold() for words in found)
