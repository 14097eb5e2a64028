from fights.modes.base import Mode, Progress


class Relay(Mode):
    slug = "relay"
    name = "Relay"
    summary = "One at a time, each building on the last."
    briefing = "You speak one at a time, in a fixed order, and each builds on the previous answer."

    def speakers(self, progress: Progress, number: int) -> list[int]:
        first, opener = progress.counted_from(number)
        if not progress.left:
            return [(opener + number - first) % progress.fighter_count]
        holder = opener - 1
        for each in range(first, number + 1):
            present = progress.present(each)
            holder = next((seat for seat in present if seat > holder), present[0])
        return [holder]

    def fair_rounds(self, fighter_count: int) -> int:
        return fighter_count * (3 if fighter_count == 2 else 2)

    def lap(self, fighter_count: int) -> int:
        return fighter_count

    def first_reply(self, seat: int, heard: str) -> str:
        return "Build on the last speech: keep what it gets right, and show what it overlooks."

    def rebuttal(self, seat: int, heard: str) -> str:
        return (
            "Answer any question that was put to you. Build on the last speech: keep what it gets right, "
            "show exactly where it fails, and take the argument one step further. End by pressing the next "
            "speaker with one hard question."
        )

    def simple_rebuttal(self, seat: int, heard: str, goal: str) -> str:
        return (
            "Build on the last answer: say what it gets right and what it overlooks, "
            f"then go one step further and explain with one new reason {goal}."
        )
