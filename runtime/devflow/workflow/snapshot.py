"""Everything known about one change at one moment, and the terms derived from it. All pure."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from devflow.workflow.events import DecisionOpened, GateRecord, GateWaived
from devflow.workflow.git import Checkout
from devflow.workflow.history import History, Progress, Round
from devflow.workflow.refusals import Unmet, unknown
from devflow.workflow.schema import CHANGE, PLAN, Config, Gate, Item, Work, digest
from mdsc.diagnostics import Diagnostic

_UNTOUCHED = Progress()


@dataclass(frozen=True)
class Snapshot:
    name: str
    config: Config
    work: Work
    history: History
    checkout: Checkout
    prd: str = ""
    plan: str = ""
    errors: tuple[Diagnostic, ...] = ()
    one_of_several: bool = False  # so commands have to name it

    @property
    def flag(self) -> str:
        return f" --change {self.name}" if self.one_of_several else ""

    def command(self, words: str) -> str:
        return f"devflow {words}{self.flag}"

    # Items

    @cached_property
    def items(self) -> dict[str, Item]:
        """In file order, without the fixes whose findings are not applied yet."""
        return {
            item.id: item
            for item in self.work.items
            if not item.fixes
            or item.id in self.history.items
            or any(finding in self.history.findings for finding in item.fixes)
        }

    @cached_property
    def by_priority(self) -> list[Item]:
        return sorted(self.items.values(), key=lambda item: (not item.fixes, item.risk != "high"))

    def item(self, name: str) -> Item:
        if name not in self.items:
            raise unknown("item", name, self.items)
        return self.items[name]

    def progress(self, name: str) -> Progress:
        return self.history.items.get(name, _UNTOUCHED)

    def in_state(self, state: str) -> list[Item]:
        return [item for item in self.by_priority if self.progress(item.id).state == state]

    @cached_property
    def active(self) -> Item | None:
        """The item that is active in this checkout."""
        here = self.checkout.worktree
        active = self.in_state("active")
        return next((item for item in active if self.progress(item.id).worktree == here), None)

    @cached_property
    def ready(self) -> list[Item]:
        return [item for item in self.in_state("todo") if not self.obstacles(item)]

    def obstacles(self, item: Item) -> list[str]:
        """What keeps a todo item from being ready."""
        found = [f"it needs {need}" for need in item.needs if not self.settled(need)]
        if item.id in self.held:
            found.append(f"{self.held[item.id].id} holds it")
        if not self.clear(PLAN):
            found.append("the plan has not passed its audit")
        return found

    def settled(self, name: str) -> bool:
        progress = self.progress(name)
        return progress.state == "dropped" or (progress.landed and self.clear(name))

    def has_changes(self, item: Item) -> bool:
        return self.progress(item.id).has_changes(self.checkout.fingerprint)

    # Gates

    @cached_property
    def gates(self) -> dict[str, Gate]:
        return self.config.gates | self.work.gates

    def gate(self, name: str) -> Gate:
        if name not in self.gates:
            raise unknown("gate", name, self.gates)
        return self.gates[name]

    def required_gates(self, item: Item | None) -> list[str]:
        named = [each.gate for each in item.accept if each.gate] if item else []
        return [name for name in dict.fromkeys([*self.config.gates, *named]) if name in self.gates]

    def gate_record(self, name: str) -> GateRecord | None:
        return self.history.gates.get((name, self.gates[name].run, self.checkout.fingerprint))

    def gate_state(self, name: str) -> str:
        """`passed`, `waived`, `failed` or `error` for the files as they are now, else `stale`."""
        record = self.gate_record(name)
        if record is None:
            return "stale"
        return "waived" if isinstance(record, GateWaived) else record.outcome

    def fresh(self, name: str) -> bool:
        return self.gate_state(name) in ("passed", "waived")

    def require_fresh(self, gates: list[str], unmet: Unmet) -> None:
        for name in gates:
            if not self.fresh(name):
                stale = self.gate_record(name) is None
                problem = "has not run on these files" if stale else "did not pass"
                hint = f"run `{self.command(f'gate run {name}')}`" + (
                    "" if stale else " after a fix"
                )
                unmet.add("gate-not-fresh", f"the gate `{name}` {problem}", hint)

    # Decisions

    @cached_property
    def open_decisions(self) -> list[DecisionOpened]:
        return self.history.open_decisions()

    @cached_property
    def held(self) -> dict[str, DecisionOpened]:
        return self.history.held()

    # Scopes

    @cached_property
    def scopes(self) -> list[str]:
        return [PLAN, *self.items, CHANGE]

    @cached_property
    def plan_digest(self) -> str:
        return digest(self.prd, self.plan)

    @cached_property
    def fixes(self) -> defaultdict[str, list[str]]:
        """By scope, the items that fix its findings."""
        fixes = defaultdict(list)
        for item in self.items.values():
            for finding in item.fixes:
                if finding in self.history.scope_of:
                    fixes[self.history.scope_of[finding]].append(item.id)
        return fixes

    def rounds(self, scope: str) -> list[Round]:
        return self.history.rounds.get(scope, [])

    def failed(self, scope: str) -> bool:
        return any(latest.failed for latest in self.rounds(scope)[-1:])

    def outdated(self, scope: str) -> bool:
        latest = self.rounds(scope)[-1]
        if scope == PLAN:
            return latest.audit.subject != self.plan_digest
        return scope == CHANGE and latest.finished != self.history.finished

    def why_audit(self, scope: str) -> tuple[str, ...]:
        """The reasons why a scope needs an audit, if it does."""
        if scope == PLAN:
            risky = self.work.kind == "build" and self.work.risk == "high"
            return ("the change is high risk",) if risky else ()
        if scope == CHANGE:
            return () if self.work.kind == "quick" else (f"a {self.work.kind} ends with an audit",)
        done = self.progress(scope).done
        return done.audit if done else ()

    def clear(self, scope: str) -> bool:
        if self.failed(scope):  # lowering the risk afterwards does not close a finding
            return False
        return not self.why_audit(scope) or bool(self.rounds(scope) and not self.outdated(scope))

    def auditable(self, scope: str) -> bool:
        if scope == PLAN:
            return bool(self.items)
        if scope == CHANGE:
            return all(map(self.settled, self.items))
        return self.progress(scope).landed and all(map(self.settled, self.fixes[scope]))

    def due(self, scope: str) -> bool:
        return not self.clear(scope) and scope not in self.held and self.auditable(scope)

    def subject(self, scope: str) -> str:
        """What the next round of an audit is about."""
        if scope == PLAN:
            return self.plan_digest
        if scope == CHANGE:
            return self.checkout.head
        work = map(self.progress, [scope, *self.fixes[scope]])
        return max(work, key=lambda progress: progress.finished).commit

    @property
    def next_finding(self) -> str:
        numbers = (name[1:] for name in self.history.findings)
        return f"F{max(map(int, filter(str.isdecimal, numbers)), default=0) + 1}"

    @property
    def complete(self) -> bool:
        planned = bool(self.items) or self.work.kind == "review"
        clear = self.clear(PLAN) and self.clear(CHANGE)
        return planned and clear and self.auditable(CHANGE) and not self.open_decisions

    @property
    def extension(self) -> str:
        return self.work.extension or self.config.extension or "default"
