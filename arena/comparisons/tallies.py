"""What a column's samples add up to: which are the same, and which pass the comparison's check."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from arena.comparisons.samples import is_lost
from arena.comparisons.turns import Entry
from arena.models import ColumnVersion, Comparison
from judging import checks
from streams.figures import dollars, seconds
from streams.models import Reply

# Of several, of one among several, and of a lone answer that passes or fails.
WORDS = {
    checks.JSON: ("are valid JSON", "is valid JSON", "Valid JSON", "Not valid JSON"),
    checks.SCHEMA: ("fit the schema", "fits the schema", "Fits the schema", "Does not fit the schema"),
    checks.PATTERN: ("match the pattern", "matches the pattern", "Matches the pattern", "Does not match"),
    checks.EXACT: ("are the exact text", "is the exact text", "The exact text", "Not the exact text"),
}
# The model chose these endings, so they fail a check. Any other problem counts neither way.
NON_ANSWERS = {"declined": "The model declined.", "empty": "It is empty."}


@dataclass(frozen=True)
class Group:
    """Samples that wrote the same and ended alike."""

    version: ColumnVersion  # The one on show, or else the first.
    count: int
    is_on_show: bool
    problem: str
    passes: bool | None
    reason: str


@dataclass
class Tally:
    entry: Entry
    comparison: Comparison

    @property
    def count(self) -> int:
        return len(self.entry.samples)

    @property
    def ended(self) -> int:
        return sum(not each.reply.is_live for each in self.entry.samples)

    @property
    def lost(self) -> int:
        return sum(is_lost(each.reply) for each in self.entry.samples if each.sample)

    @property
    def marks(self) -> list[str]:
        """A word for each sample, in their order."""
        return [self._mark(each) for each in self.entry.samples]

    def _mark(self, version: ColumnVersion) -> str:
        if version.reply.is_live:
            return "waiting"
        passes, _ = result_of(version, self.comparison)
        if passes is None:
            return "answered" if version.reply.is_whole else "uncounted"
        return "passed" if passes else "failed"

    @cached_property
    def groups(self) -> list[Group]:
        """Whole answers before the rest, and the commonest first."""
        alike = defaultdict(list)
        for each in self.entry.samples:
            if not each.reply.is_live:
                alike[each.reply.text.strip(), problem_of(each.reply)].append(each)
        groups = []
        for (_, problem), members in alike.items():
            is_on_show = self.entry.version in members
            version = self.entry.version if is_on_show else members[0]
            passes, reason = result_of(version, self.comparison)
            groups.append(Group(version, len(members), is_on_show, problem, passes, reason))
        return sorted(groups, key=lambda group: (bool(group.problem), -group.count))

    @property
    def failures_first(self) -> list[Group]:
        """A column has room for few groups, and these say what to change in the prompt."""
        return sorted(self.groups, key=lambda group: group.passes is not False)

    @property
    def passed(self) -> int:
        return sum(group.count for group in self.groups if group.passes)

    @property
    def checked(self) -> int:
        return sum(group.count for group in self.groups if group.passes is not None)

    @property
    def headline(self) -> str:
        if self.entry.is_live:
            return f"{self.ended} of {self.count} samples are in"
        if not self.comparison.check_kind:
            return f"{self.count} samples" + (f", {self.variety}" if self.variety else "")
        if not self.checked:
            return "No answer could be checked"
        several, one, passing, failing = WORDS[self.comparison.check_kind]
        if self.count == 1:
            return passing if self.passed else failing
        return f"{self.passed} of {self.checked} {one if self.passed == 1 else several}"

    @property
    def variety(self) -> str:
        whole = [group.count for group in self.groups if not group.problem]
        if sum(whole) < 2:
            return ""
        if len(whole) > 1:
            return f"{len(whole)} different answers"
        return "all the same" if whole[0] == self.count else f"{whole[0]} the same"

    @property
    def apart(self) -> str:
        """Those that count neither for nor against."""
        counts: Counter[str] = Counter()
        for group in self.groups:
            if group.passes is None and (group.problem or group.reason):
                counts[group.problem or "could not be checked"] += group.count
        return ", ".join(f"{count} {problem}" for problem, count in counts.items())

    @property
    def summary(self) -> str:
        return self.headline + (f" (not counted: {self.apart})" if self.apart else "")

    @property
    def figures(self) -> str:
        """Never while it is blind."""
        replies = [each.reply for each in self.entry.samples]
        if self.count == 1 or any(reply.concealed or reply.is_live for reply in replies):
            return ""
        costs = [reply.cost_nanos for reply in replies if reply.cost_nanos is not None]
        about = "≈" if any(reply.estimated for reply in replies) else ""
        price = f"{about}{dollars(sum(costs))} in all" if any(costs) else "free"
        times = [reply.duration_ms for reply in replies if reply.is_whole and reply.duration_ms is not None]
        time = f" · median {seconds(median(times))}" if times else ""
        return (price if len(costs) == len(replies) else "price unknown") + time


def problem_of(reply: Reply) -> str:
    """Why it is not a whole answer, or nothing."""
    if reply.is_whole:
        return ""
    if reply.was_cut:
        return "cut off"
    if reply.finish == "refusal":
        return "declined"
    return "empty" if reply.is_empty else reply.status


def result_of(version: ColumnVersion, comparison: Comparison) -> tuple[bool | None, str]:
    if comparison.check_kind and (reason := NON_ANSWERS.get(problem_of(version.reply))):
        return False, reason
    is_current = version.checked_with and version.checked_with == comparison.check_version
    return (version.passes, version.check_reason) if is_current else (None, "")


def has_tally(entry: Entry, comparison: Comparison) -> bool:
    """It has samples, or an answer to check. An earlier prompt may have wanted another form."""
    return entry.is_sampled or bool(
        comparison.check_kind and not (entry.is_live or entry.version.past_turn_id)
    )
