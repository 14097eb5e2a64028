from fights.modes.base import Mode, Progress

HOT_SEAT = 0


class HotSeat(Mode):
    slug = "hot-seat"
    name = "Hot seat"
    summary = "One makes a case; the rest attack."
    briefing = "The first speaker is in the hot seat. The others challenge its case, and it answers them all."
    seats_a_human = True

    def speakers(self, progress: Progress, number: int) -> list[int]:
        return [HOT_SEAT] if number % 2 else [seat for seat in progress.present(number) if seat != HOT_SEAT]

    def fair_rounds(self, fighter_count: int) -> int:
        return 5  # Odd, so that no challenge goes unanswered.

    def can_go_on(self, progress: Progress, number: int) -> bool:
        return HOT_SEAT in progress.present(number) and super().can_go_on(progress, number)

    def task(self, seat: int, heard: str, goal: str) -> str:
        if seat == HOT_SEAT:
            return (
                f"Answer every challenge from {heard} in turn: say what each overlooks, and explain {goal}."
            )
        return (
            "Challenge the last speech, which came from the hot seat: say what it overlooks, "
            f"explain {goal}, and end with one hard question that nobody has asked yet."
        )
