from fights.modes.base import Mode, Progress

HOT_SEAT = 0


class HotSeat(Mode):
    slug = "hot-seat"
    name = "Hot seat"
    summary = "One makes a case; the rest attack."
    briefing = "The first speaker is in the hot seat. The others challenge its case, and it answers them all."
    seats_a_human = True

    def speakers(self, progress: Progress, number: int) -> list[int]:
        first, opener = progress.counted_from(number)
        if (opener == HOT_SEAT) == ((number - first) % 2 == 0):
            return [HOT_SEAT]
        return [seat for seat in progress.present(number) if seat != HOT_SEAT]

    def fair_rounds(self, fighter_count: int) -> int:
        return 5  # Odd, so that no challenge goes unanswered.

    def can_go_on(self, progress: Progress, number: int) -> bool:
        return HOT_SEAT in progress.present(number) and super().can_go_on(progress, number)

    def open_together(self, seat: int, other: int) -> bool:
        return (seat == HOT_SEAT) == (other == HOT_SEAT)

    def first_reply(self, seat: int, heard: str) -> str:
        return "Aim them at the case from the hot seat, and end with one hard question for it."

    def rebuttal(self, seat: int, heard: str) -> str:
        if seat == HOT_SEAT:
            return (
                f"Answer every challenge from {heard}, by name and the hardest first. Give each question a "
                "direct answer, and show exactly where the objection fails, or grant it."
            )
        return (
            "Press the hot seat. Say whether it answered your question or dodged it, and show exactly where "
            "its last speech fails. End with one hard question that nobody has asked yet."
        )

    def last_reply(self, seat: int, heard: str) -> str:
        if seat == HOT_SEAT:
            return f"Give a direct answer to every challenge from {heard} that is still open."
        return "Say which of your challenges the hot seat met, and put to it the one that it has not."

    def simple_rebuttal(self, seat: int, heard: str, goal: str) -> str:
        if seat == HOT_SEAT:
            return (
                f"Answer every challenge from {heard} in turn: say what each overlooks, and explain {goal}."
            )
        return (
            "Challenge the last speech, which came from the hot seat: say what it overlooks, "
            f"ask it one hard question, and explain {goal}."
        )
