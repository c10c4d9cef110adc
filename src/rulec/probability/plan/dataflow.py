"""Decides which throws are reduced to statistics, and which must be listed die by die."""

from collections.abc import Iterable, Sequence

from ..algorithms.grouping import Grouping
from ..algorithms.ranking import Contest, in_line
from ..algorithms.scoring import STATISTICS
from ..graph.facts import is_plain
from ..graph.graph import Graph
from ..graph.nodes import RETHROWS, Variable
from ..graph.pools import PLACING, contestants
from ..values import UnsupportedError

_GROUPS = frozenset({"sets", "runs"})
_PASSING = (
    frozenset({"where", "each", "turn", "concat", "union", "draws", "scatter"}) | RETHROWS | PLACING | _GROUPS
)


def carried(variable: Variable) -> Sequence[Variable]:
    """The operands whose items it takes."""
    if variable.op in ("concat", "union", "without"):
        return variable.operands
    return variable.operands[:1] if variable.op in _PASSING or variable.op in STATISTICS else ()


class Dataflow:
    """A collection is `unlisted` if its items can be followed one by one, to statistics and nothing else.

    `needed` is the random variables that the outputs follow from, in order, each with those that it reads.
    The `starts` of a collection are the throws, and the listed collections, that its items come from.
    The dice of the collections in the mask `traced` must have their lineage.
    """

    def __init__(self, graph: Graph, outputs: Sequence[Variable], listed: int) -> None:
        self.graph, self.outputs, self.listed = graph, outputs, listed
        above = 0
        for output in outputs:
            above |= output.above
        self._everything = graph.members(above)
        while more := self._sort() & ~self.listed:
            self.listed |= more
        if any(variable.op == "unknown" for variable in self.needed):
            raise UnsupportedError

    def _sort(self) -> int:
        """The mask of what turns out to need listing."""
        self.unlisted: set[Variable] = set()
        self.starts: dict[Variable, Sequence[Variable]] = {}
        for variable in self._everything:
            sources = carried(variable)
            follows = not self.unlisted.isdisjoint(sources)
            if follows or (not variable.bit & self.listed and (variable.throw or _is_written_list(variable))):
                starts = [start for source in sources for start in self.starts.get(source) or [source]]
                self.starts[variable] = [*dict.fromkeys(starts)] or [variable]
                if variable.op not in STATISTICS:
                    self.unlisted.add(variable)
        self._find_needed()
        more = 0
        for variable, reads in self.needed.items():
            for read in self.terms(variable) if variable in self.starts else reads:
                more |= read.sources if read in self.unlisted else 0
            if variable.op == "list" and variable in self.unlisted:
                apart = len(set(variable.operands)) == len(variable.operands)
                if not (apart and all(self.is_apart(read) for read in reads if read.bit)):
                    more |= variable.bit
        return more or self._find_rivalries()

    def terms(self, variable: Variable) -> Sequence[Variable]:
        """What an unlisted collection reads besides the items that it takes."""
        if variable.op in ("concat", "union", "without") or variable.op in STATISTICS:
            return ()
        if variable.op in ("throw", "list"):
            return variable.reads if variable.op == "throw" else ()
        return [*variable.operands[1:], *(variable.body.reads if variable.body else ())]

    def followed(self, variable: Variable) -> Sequence[Variable]:
        """The collections whose items go on to it, each by itself."""
        return () if variable.op in PLACING or variable.op in _GROUPS else carried(variable)

    def _reads(self, variable: Variable) -> Sequence[Variable]:
        if variable.op != "union":
            return variable.reads
        return variable.operands if variable in self.unlisted else self.graph.reads(variable.expr)

    def _find_needed(self) -> None:
        self.users: dict[Variable, int] = dict.fromkeys(self.outputs, 1 << self.graph.size)
        found = []
        for variable in reversed(self._everything):
            if variable in self.users:
                found.append((variable, reads := self._reads(variable)))
                for read in reads:
                    self.users[read] = self.users.get(read, 0) | variable.bit
        self.needed = dict(reversed(found))
        self._outside: dict[Variable, int] = {}
        self.traced = 0
        for variable, reads in self.needed.items():
            self.traced |= variable.sources & ~variable.bit if variable.reads_lineage else 0
            users = 0
            for read in reads:
                users |= self.users[read] | self._outside[read] if read.bit else 0
            self._outside[variable] = users

    def has_one_user(self, variable: Variable) -> bool:
        return self.users[variable].bit_count() == 1

    def is_apart(self, variable: Variable) -> bool:
        """Whether its dice matter only through it, and it has one user. It can then be solved by itself."""
        return self.has_one_user(variable) and not self._outside[variable] & ~variable.above

    def upstream(self, variables: Iterable[Variable]) -> list[Variable]:
        """The unlisted collections whose items reach these variables, in order."""
        found, pending = set[Variable](), list(variables)
        while pending:
            fresh = self.unlisted.intersection(carried(pending.pop())) - found
            found |= fresh
            pending += fresh
        return sorted(found, key=lambda variable: variable.bit)

    def _find_rivalries(self) -> int:
        """A die can be in only one contest or grouping, since each goes through the dice its own way."""
        members: dict[Variable, list[Variable]] = {}
        groupings: dict[Variable, Grouping] = {}
        for variable in self.needed:
            if variable in self.unlisted and variable.op in PLACING:
                members.setdefault(contestants(variable), []).append(variable)
            elif variable in self.unlisted and variable.op in _GROUPS:
                groupings[variable] = Grouping(variable, None)
        self.rivalries: list[Contest | Grouping] = [*groupings.values()]
        more = 0
        for base, some in members.items():
            contest = Contest(base, some, self.starts[base], self.traced)
            line = in_line(base) or ()
            grouping = groupings.get(line[0]) if len(line) == 1 else None
            more |= 0 if contest.has_one_order() else base.sources
            if grouping and not (grouping.contest or contest.two_ways):
                grouping.contest = contest
            else:
                self.rivalries.append(contest)
        seen: dict[Variable, Variable] = {}
        for rivalry in self.rivalries:
            for start in self.starts[rivalry.base]:
                more |= seen[start].sources | rivalry.base.sources if start in seen else 0
                seen[start] = rivalry.base
        return more


def _is_written_list(variable: Variable) -> bool:
    return variable.op == "list" and all(is_plain(v.type) for v in variable.operands)
