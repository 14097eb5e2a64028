from fights.modes.base import Mode, Progress


class Duel(Mode):
    slug = "duel"
    name = "Duel"
    summary = "Two fighters take turns."
    briefing = "You and your opponent speak in turn."
    fighter_counts = range(2, 3)
    usual_count = 2
    seats_a_human = True

    def speakers(self, progress: Progress, number: int) -> list[int]:
        first, seat = progress.counted_from(number)
        return [(seat + number - first) % 2]

    def fair_rounds(self, fighter_count: int) -> int:
        return 6
