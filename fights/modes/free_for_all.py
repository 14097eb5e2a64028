from fights.modes.base import Mode, Progress


class FreeForAll(Mode):
    slug = "free-for-all"
    name = "Free-for-all"
    summary = "Everyone speaks at once, every round."
    briefing = "Everyone speaks at once in each round, and then hears what the others said."

    def speakers(self, progress: Progress, number: int) -> list[int]:
        return progress.present(number)

    def fair_rounds(self, fighter_count: int) -> int:
        return 3

    def lap(self, fighter_count: int) -> int:
        return 1

    def open_together(self, seat: int, other: int) -> bool:
        return True

    def rebuttal(self, seat: int, heard: str) -> str:
        return (
            "Answer any question that was put to you. Choose the one or two points from the last round that "
            "most threaten your position, name their speakers, and show exactly where each fails, or grant "
            "it. End by pressing one speaker, by name, with one hard question."
        )
