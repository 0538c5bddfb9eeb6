"""The integer program, through PuLP and HiGHS."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from factmill.core.parallel import parallel_map
from factmill.decoding.conflicts import Conflicts
from factmill.decoding.problem import Problem
from factmill.kb.incidence import Flags, Integers

if TYPE_CHECKING:
    from pulp import LpProblem, LpVariable

BATCH = 300
"""Small components share a call of about this many facts, as a call costs milliseconds."""
PACE = 10_000
"""No more facts and clashes than this can be set up and presolved in a second."""


class Answer(NamedTuple):
    """The rows that are `accepted`, and those of components whose answer may not be the best."""

    accepted: Integers
    unproven: Integers


def solve(problem: Problem, time_limit: float) -> Answer:
    """The best answer; or, for components that `time_limit` seconds do not settle, a valid one."""
    safe, rest = problem.reduce()
    batches = list(_batches(rest))
    answers = parallel_map(partial(_solve_batch, deadline=time.time() + time_limit), batches)
    return Answer(
        np.concatenate([safe, *(answer.accepted for answer in answers)]),
        np.concatenate([safe[:0], *(answer.unproven for answer in answers)]),
    )


def _batches(problem: Problem) -> Iterator[Problem]:
    """Whole components, the smallest first, so that a hard one cannot use up the others' time."""
    if len(problem):
        labels = problem.components()
        sizes = np.bincount(labels)
        order = np.argsort(sizes, kind="stable")
        batch = np.empty_like(order)
        batch[order] = np.cumsum(sizes[order]) // BATCH
        yield from _halve(problem, batch[labels])


def _halve(problem: Problem, batch: Integers) -> Iterator[Problem]:
    """Split by halves, because cutting each batch from the whole would take quadratic time."""
    if batch.min() == batch.max():
        yield problem
    else:
        low = batch <= (batch.min() + batch.max()) // 2
        for half in low, ~low:
            yield from _halve(problem.only(half), batch[half])


def _solve_batch(problem: Problem, deadline: float) -> Answer:
    """The solver's answer if it is proven or beats the greedy one, which is always there."""
    size = len(problem) + len(problem.hard.one) + len(problem.soft.one)
    chosen, value, proven = np.zeros(len(problem), dtype=bool), 0.0, False
    # Neither PuLP nor presolve looks at the clock, so a batch starts only if they can finish.
    if time.time() + size / PACE < deadline:
        chosen, value, proven = _run_highs(problem, deadline)
    if not proven and (gained := problem.greedy()).sum() >= value:
        return Answer(problem.rows[gained > 0], problem.rows)
    # A fact too light for the solver's tolerance may be left out though nothing opposes it.
    left = problem.after(chosen)
    accepted = np.concatenate([problem.rows[chosen], left.rows[left.greedy() > 0]])
    return Answer(accepted, problem.rows[:0] if proven else problem.rows)


def _run_highs(problem: Problem, deadline: float) -> tuple[Flags, float, bool]:
    """The facts that the solver accepts, their value, and whether that is proven the best."""
    import pulp

    program, accepts = _formulate(problem)
    seconds = max(deadline - time.time(), 0.01)
    program.solve(pulp.HiGHS(msg=False, timeLimit=seconds, gapRel=0, threads=1))
    # `status` says "Optimal" after a time-out too.
    proven = program.sol_status == pulp.LpSolutionOptimal
    if not proven and program.sol_status != pulp.LpSolutionIntegerFeasible:
        return np.zeros(len(problem), dtype=bool), 0.0, False
    chosen = np.array([accept.varValue > 0.5 for accept in accepts.values()])
    return chosen, program.objective.value(), proven


def _formulate(problem: Problem) -> tuple["LpProblem", dict[int, "LpVariable"]]:
    """A variable for accepting each fact, and one for its keeping to the soft rules."""
    import pulp

    program = pulp.LpProblem("decoding", pulp.LpMaximize)
    accepts = {i: program.add_variable(f"accept{i}", cat="Binary") for i in range(len(problem))}
    worth = dict(zip(accepts.values(), problem.gain.tolist(), strict=True))
    keeps = {i: accepts[i] for i in np.unique(problem.soft.fact).tolist()}
    for i in keeps:
        if problem.stake[i] < problem.gain[i]:
            keeps[i] = program.add_variable(f"keep{i}", cat="Binary")
            program += keeps[i] <= accepts[i]
            worth[keeps[i]] = problem.stake[i]
            worth[accepts[i]] -= problem.stake[i]
    program += pulp.LpAffineExpression(worth)
    _constrain(program, "hard", problem.hard, accepts)
    _constrain(program, "soft", problem.soft, keeps)
    return program, accepts


def _constrain(
    program: "LpProblem", name: str, conflicts: Conflicts, facts: Mapping[int, "LpVariable"]
) -> None:
    """A group is in use if any of its facts is, and two groups that clash are not both in use."""
    import pulp

    members: list[list[LpVariable]] = [[] for _ in conflicts.sizes]
    for fact, group in zip(conflicts.fact.tolist(), conflicts.group.tolist(), strict=True):
        members[group].append(facts[fact])
    in_use = [own[0] for own in members]
    for group in np.flatnonzero(conflicts.sizes > 1).tolist():
        in_use[group] = program.add_variable(f"{name}{group}", cat="Binary")
        for part in [pulp.lpSum(members[group])] if conflicts.single[group] else members[group]:
            program += part <= in_use[group]
    for one, other in zip(conflicts.one.tolist(), conflicts.other.tolist(), strict=True):
        if one != other:
            program += in_use[one] + in_use[other] <= 1
