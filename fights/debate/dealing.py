"""How a fighter who was given no position finds one that differs from the others'.

Those who open in one round cannot hear each other, so each is dealt a number and a ground of its own. The
model reads the question, and nothing here does.
"""

from dataclasses import dataclass

GROUNDS = [
    "the answer that most informed people would give first",
    "the strongest rival to the answer that most informed people would give first",
    "money and incentives",
    "people, habits and culture",
    "risks and outside shocks",
    "simplicity",
    "power and institutions",
    "physical and technical limits",
    "the long run",
    "ethics and fairness",
    "precedent and measured evidence",
    "a flaw in the question's premise",
]
PLAIN_ANSWERS = 2  # The first grounds name an answer, and the rest an angle.
STATE_IT = (
    "Your first line is your position and nothing else: one bold sentence of at most 20 words that names "
    "your actual answer, so that it makes sense to someone who has not read the question. Never just "
    '"yes", "for" or "it depends". Readers and judges will hold you to it.'
)


@dataclass(frozen=True)
class Deal:
    place: int  # From 0, among those who choose at the same moment.
    count: int
    some_are_given: bool  # Others in its scene were given positions.

    def in_full(self, heard: str) -> str:
        are_taken = bool(heard) or self.some_are_given
        if self.count > 1:
            choose = self._by_number(are_taken)
        elif are_taken:
            choose = (
                "Take a position of your own: the strongest one that cannot be true together with any taken "
                "so far, even if you would have preferred one of those. If every answer is taken, differ "
                "from them all on a condition or a reason that matters."
            )
        else:
            choose = "Take a position of your own: the one definite answer that you can best defend."
        return f"{choose}\n\n{STATE_IT}"

    def simply(self, heard: str) -> str:
        state = "State your own answer in one sentence, then argue why it is right."
        if heard or self.some_are_given:
            return f"You disagree with {heard or 'the others'}. {state}"
        if self.place >= PLAIN_ANSWERS:
            return f"Think about {GROUNDS[self.place]}. {state}"
        return f"You disagree with what most people think. {state}" if self.place else state

    def _by_number(self, are_taken: bool) -> str:
        number = self.place + 1
        if are_taken:
            pick = "Leave out those already taken, unless that leaves none. "
        else:
            pick = f"Of two, yours is the {'second' if self.place % 2 else 'first'}. "
        lines = [
            f"Take a position of your own. {self.count} speakers choose at this moment and cannot hear each "
            f"other, so positions are dealt by number, whatever you would prefer. You are number {number}. "
            "Do not mention this.",
            "- If there are set answers, order them: yes before no, agreeing with a claim before rejecting "
            f"it, named options in the order named. {pick}Count through them to {number}, starting again "
            "when they run out, and take that one.",
            f"- If the question is open, or asks for a plan or a design, take {self._open_answer(are_taken)}",
        ]
        if self.count > PLAIN_ANSWERS or are_taken:
            ground = "its main reason" if self.place < PLAIN_ANSWERS else GROUNDS[self.place]
            lines.append(f"- Others may be dealt the same set answer, so name your ground with it: {ground}.")
        if others := [each for each in GROUNDS[PLAIN_ANSWERS : self.count] if each != GROUNDS[self.place]]:
            lines.append(f"- Leave these grounds to the others: {'; '.join(others)}.")
        return "\n".join(lines)

    def _open_answer(self, are_taken: bool) -> str:
        left = " Choose only among answers that oppose those already taken." if are_taken else ""
        if self.place < PLAIN_ANSWERS:
            return f"{GROUNDS[self.place]}.{left}"
        return (
            f"the best answer that rests on {GROUNDS[self.place]}, other than the usual answer and its "
            f"best-known rival.{left}"
        )
