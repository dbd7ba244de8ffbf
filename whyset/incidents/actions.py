"""What a person can do to an incident: take, note, correct, merge, split and close it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from whyset.common.errors import ConflictError, InputError, NotFoundError, did_you_mean
from whyset.rules.result import Correction
from whyset.runs.feedback import judge
from whyset.runs.history import StoredRun
from whyset.store.feedback import Judgement, add_judgements
from whyset.store.incidents import LiveIncident, new_id, read_followed, read_merged, set_head, write_incidents
from whyset.store.key_states import Acknowledgement, KeyState, lock_runbook, read_these_keys, tracked_as, write_keys
from whyset.store.store import Store

MAX_NOTE = 2_000
MAX_CAUSE = 500


@dataclass(frozen=True)
class _Held:
    connection: Connection
    parts: list[LiveIncident]
    """The incident that was named comes first, and those that were merged into it follow."""
    now: datetime

    def states(self, incident: LiveIncident, keys: Sequence[str]) -> list[KeyState]:
        return list(read_these_keys(self.connection, incident.runbook, keys).values())


class Actions:
    """Each takes an incident's id, or the start of one, and returns the id of the incident to show next."""

    def __init__(self, store: Store, actor: str) -> None:
        self._store, self._actor = store, actor

    def take(self, reference: str, note: str = "", *, take_over: bool = False) -> str:
        """Its keys are acknowledged too."""
        with self._holding(reference, note) as held:
            head = held.parts[0]
            if all(each.ending for each in held.parts):
                raise ConflictError(f"Incident {head.id} is closed, so there is nothing to take.")
            if head.taken_by not in (None, self._actor) and not take_over:
                raise ConflictError(f"{head.taken_by} has taken incident {head.id}. To take it over, set `replace`.")
            for incident in held.parts:
                incident.taken_by, states = self._actor, held.states(incident, incident.alerting)
                for state in states:
                    kept = note or (state.acknowledged.note if state.acknowledged else "")
                    state.acknowledged = Acknowledgement(self._actor, kept, held.now, list(state.causes))
                write_keys(held.connection, states)
            head.record("taken", held.now, actor=self._actor, note=note)
        return head.id

    def release(self, reference: str) -> str:
        with self._holding(reference) as held:
            for incident in (each for each in held.parts if each.taken_by):
                states = held.states(incident, incident.alerting)
                own = [each for each in states if each.acknowledged and each.acknowledged.actor == incident.taken_by]
                write_keys(held.connection, (replace(each, acknowledged=None) for each in own))
                incident.taken_by = None
                incident.record("released", held.now, actor=self._actor)
        return held.parts[0].id

    def note(self, reference: str, note: str) -> str:
        if not note.strip():
            raise InputError("The note is empty.")
        with self._holding(reference, note) as held:
            held.parts[0].record("noted", held.now, actor=self._actor, note=note)
        return held.parts[0].id

    def note_investigation(self, reference: str, run: str) -> str:
        with self._holding(reference) as held:
            held.parts[0].record("investigated", held.now, actor=self._actor, run=run)
        return held.parts[0].id

    def correct(self, reference: str, cause: str, keys: Sequence[str] = (), note: str = "") -> str:
        """For these keys, or with none for all. Giving the computed cause takes a correction back."""
        if not 0 < len(cause := cause.strip()) <= MAX_CAUSE:
            raise InputError(f"Give the right cause, in at most {MAX_CAUSE} characters.")
        with self._holding(reference, note) as held:
            _require_members(held.parts, keys)
            for incident in held.parts:
                if own := [key for key in keys or incident.members if key in incident.members]:
                    is_computed = cause == incident.trouble.cause
                    correction = Correction([cause], self._actor, held.now, note)
                    _correct(held.connection, incident, own, correction, is_computed=is_computed)
                    self._judge(held.connection, incident, own, correction)
        return held.parts[0].id

    def close(self, reference: str, note: str = "") -> str:
        """It opens again if a whole later window still shows it."""
        with self._holding(reference, note) as held:
            if not (still_open := [each for each in held.parts if not each.ending]):
                raise ConflictError(f"Incident {held.parts[0].id} is closed already.")
            for incident in still_open:
                incident.ending = "by hand"
                incident.end = max(incident.seen_at, min(held.now, incident.seen_at + incident.window))
            held.parts[0].record("closed", held.now, actor=self._actor, note=note, ending="by hand")
        return held.parts[0].id

    def merge(self, reference: str, other: str, note: str = "") -> str:
        """The other becomes part of this one. Each still follows its own keys, so `split` can undo it."""
        with self._holding(reference, note, other) as held:
            head, added = held.parts[0], [each for each in held.parts if each.head != held.parts[0].id]
            if not added:
                raise ConflictError("Those are one incident already.")
            set_head(held.connection, [each.id for each in added], head.id)
            for incident in (each for each in added if each.id == each.head):
                head.record("merged", held.now, actor=self._actor, note=note, other=incident.id)
            head.is_kept = True
        return head.id

    def split(self, reference: str, keys: Sequence[str] = (), note: str = "") -> str:
        """These keys become an incident of their own. With none, an incident that was merged is itself again."""
        named = self._store.incidents.find(reference).id
        with self._holding(reference, note) as held:
            head = held.parts[0]
            _require_members(held.parts, keys)
            if not keys and named == head.id:
                raise InputError("Give the keys to split off, or the id of an incident that was merged into this one.")
            holding = [each for each in held.parts if each.members.keys() >= set(keys)]
            source = next((each for each in holding if each.id == named and (keys or each is not head)), None)
            if (source := source or next(iter(holding), None)) is None:
                raise InputError("Those keys come from several merged incidents. Split them off one at a time.")
            if source is not head and (not keys or source.members.keys() == set(keys)):
                new = source
                set_head(held.connection, [new.id], new.id)
            else:
                new = _split_off(source, list(dict.fromkeys(keys)), held.now)
                held.parts.append(new)
            for incident, counterpart in ((head, new), (new, head)):
                incident.record(
                    "split", held.now, list(new.members), actor=self._actor, note=note, other=counterpart.id
                )
        return new.id

    def _judge(self, connection: Connection, incident: LiveIncident, keys: list[str], said: Correction) -> None:
        """On its latest run too, so that backtests are scored against it."""
        if result := self._store.runs.result(incident.run):
            given = {key: result.verdicts[key].causes for key in keys if key in result.verdicts}
            add_judgements(connection, incident.run, given, said)

    @contextmanager
    def _holding(self, reference: str, note: str = "", other: str | None = None) -> Iterator[_Held]:
        if len(note) > MAX_NOTE:
            raise InputError(f"The note is over the limit of {MAX_NOTE:,} characters.")
        heads = [self._store.incidents.head_of(each) for each in filter(None, (reference, other))]
        with self._store.engine.connect() as connection:
            before = {each.id: each.runbook for each in read_merged(connection, heads)}
        with self._store.engine.begin() as connection:
            for runbook in sorted(set(before.values())):
                lock_runbook(connection, runbook)
            parts = sorted(read_merged(connection, heads), key=lambda each: each.id != heads[0])
            if not parts or {each.id for each in parts} != before.keys():
                raise ConflictError("Somebody has just merged or split this incident. Look at it again.")
            yield _Held(connection, parts, datetime.now(UTC))
            for incident in parts:
                incident.is_kept |= any(each.note for each in incident.unsaved)
            write_incidents(connection, parts)


def judge_verdict(
    store: Store, stored: StoredRun, key: str, causes: Sequence[str] | None, actor: str, note: str
) -> Judgement:
    """A word on one run's verdict, which also reaches the incident that has the key from then until now."""
    made, request = judge(store, stored, key, causes, actor, note), stored.run.request
    runbook = tracked_as(stored.compiled.runbook.full_name, request.params)
    said = Correction(made.causes, made.actor, made.at, made.note)
    with store.engine.begin() as connection:
        lock_runbook(connection, runbook)
        for incident in read_followed(connection, runbook):
            member = incident.members.get(key)
            is_its = member and not member.ending and member.since < request.end
            if member and is_its and (member.correction or made.kind == "corrected"):
                _correct(connection, incident, [key], said, is_computed=made.kind == "confirmed")
                write_incidents(connection, [incident])
    return made


def _correct(
    connection: Connection, incident: LiveIncident, keys: list[str], said: Correction, *, is_computed: bool
) -> None:
    standing = None if is_computed else said
    for key in keys:
        incident.members[key].correction = standing
    states = read_these_keys(connection, incident.runbook, set(incident.alerting).intersection(keys))
    write_keys(connection, (replace(state, correction=standing) for state in states.values()))
    incident.is_kept = True
    incident.record("corrected", said.at, keys, actor=said.actor, note=said.note, cause=", ".join(said.causes) or None)


def _require_members(parts: Sequence[LiveIncident], keys: Sequence[str]) -> None:
    known = {key for each in parts for key in each.members}
    if missing := [key for key in keys if key not in known]:
        raise NotFoundError(f"{missing[0][:200]} is not in incident {parts[0].id}. {did_you_mean(missing[0], known)}")


def _split_off(source: LiveIncident, keys: list[str], now: datetime) -> LiveIncident:
    if len(keys) == len(source.members):
        raise InputError("Those are all of its keys. Leave at least one.")
    moved = {key: source.members.pop(key) for key in keys}
    new = replace(source, members=moved, id=new_id(), head="", is_split=True, heard=dict(source.heard), unsaved=[])
    new.figures = (
        source.figures if any(each.startswith(f"{key}: ") for each in source.figures[:1] for key in keys) else []
    )
    source.figures = [] if new.figures else source.figures
    for incident in (source, new):
        members = incident.members.values()
        incident.start, incident.seen_at = min(each.since for each in members), max(each.seen_at for each in members)
        if not (incident.alerting or incident.ending):
            incident.end, incident.ending = incident.seen_at, max(members, key=lambda each: each.seen_at).ending
            incident.record("closed", now, ending=incident.ending)
    return new
