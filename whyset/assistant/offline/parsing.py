"""One question as seen from one runbook: how well they fit, and which words are left over."""

import re
from difflib import get_close_matches
from functools import cached_property, partial

from whyset.assistant.intent import Doubt, DoubtKind
from whyset.assistant.offline import clauses
from whyset.assistant.offline.pieces import HAN, Piece, cut, lower, stems
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.time_phrases import Phrase, find_phrases
from whyset.assistant.offline.translations import is_territory
from whyset.assistant.offline.wording import DIRECTIONS, OTHERS, SELECTIVE

_MOST_CHOICES = 6
_MOST_UNUSED = 8
_GAPS = " ,.。?!"
_BEFORE_A_PLACE = re.compile(r"(?:^|[,.。?! 看查下是]) ?$")
_AFTER_A_PLACE = re.compile(r" ?(?:$|[,.。?!]|[那这][边里儿块]|呢|的|地区|用户|客户|方向|线路)")
_SPEAKING = re.compile(r"的?(?:说|问|讲)|(?: notes?)? (?:says?|said|asks?|asked|wants?|thinks?)\b")


class Parse:
    def __init__(self, text: str, subject: Subject) -> None:
        self.text, self.subject = text, subject
        phrases = [each for each in find_phrases(lower(text)) if not self._may_be_a_key(each)]
        times = [Piece("when", each.start, each.end) for each in phrases]
        pieces = cut(text, partial(subject.piece, text), times + clauses.thresholds(text, times), subject.longest_name)
        kept = {each.start for each in pieces if each.role == "when"}
        self.times = [each for each in phrases if each.start in kept]
        """Without those that are part of a longer name."""
        self._lost_times = [
            each
            for each in phrases
            if each.start not in kept
            and each.kind not in ("link", "since", "onwards", "before")
            and not any(p.role != "plain" and p.start <= each.start and each.end <= p.end for p in pieces)
        ]
        self._topics = [each for each in pieces if each.role == "topic"]
        pieces = clauses.with_conditions(text, clauses.with_runs_joined(text, pieces), subject)
        self.pieces = clauses.with_exceptions(clauses.with_scenarios(text, pieces, subject))
        self.negated, self.idle_negations = clauses.negations(self.pieces)

    def _may_be_a_key(self, phrase: Phrase) -> bool:
        """Where keys are numbers, 5号 is sooner one of them than the fifth of the month, unless a time follows."""
        number = re.fullmatch(r"(\d+) ?号", phrase.text)
        is_timed = any(each.start - phrase.end in (0, 1) for each in find_phrases(lower(self.text)))
        return bool(number and number[1] in self.subject.spellings and not is_timed)

    def has(self, *roles: str) -> bool:
        return any(each.role in roles for each in self.pieces)

    @cached_property
    def directions(self) -> frozenset[str]:
        return frozenset(term for each in self.pieces for term in each.terms & DIRECTIONS)

    @cached_property
    def is_contrary(self) -> bool:
        """It asks of a rise, and the runbook of a fall, or the other way round."""
        own = self.subject.terms & DIRECTIONS
        return bool(own and self.directions and not own & self.directions)

    @cached_property
    def fit(self) -> float:
        """Above 0 if the question speaks of the runbook's topic."""
        if self.has("runbook"):
            return 100
        subject = self.subject
        topics = [each for each in self.pieces if each.role == "topic"]
        # In “why did traffic fall by over 30%”, the topic is inside the condition.
        topics = topics if any(each.terms - DIRECTIONS for each in topics) else self._topics
        terms = {term for each in topics for term in each.terms}
        things = terms - DIRECTIONS
        literal = sum(any(f"={stem}" in subject.terms for stem in stems(lower(each.text))) for each in topics)
        score = len(things & subject.terms) + 0.3 * len(things & subject.detail_terms)
        if self.is_contrary or (things and not score and subject.has_topic):
            return 0
        return score + 0.4 * len(terms & DIRECTIONS & subject.terms) + 0.1 * literal * bool(score)

    @cached_property
    def leftovers(self) -> list[Piece]:
        return [each for each in self.pieces if clauses.is_foreign(each, self.subject)]

    @property
    def unused(self) -> list[str]:
        """Words that change nothing in the run, though they might have been meant to."""
        subject = self.subject
        return [
            each.text
            for each in self.pieces
            if each in self.leftovers
            or each.role in ("rank", "act")
            or self._picks_some(each)
            or (each.role == "topic" and (each.names or not each.terms <= subject.terms | DIRECTIONS))
        ]

    def _picks_some(self, piece: Piece) -> bool:
        """“A big drop” is wording, but “big POPs” are only some. After an exclusion, “the others” are known."""
        word = lower(piece.text)
        if word not in SELECTIVE or (self.negated and word in OTHERS):
            return False
        rest = [each.role for each in self.pieces[self.pieces.index(piece) + 1 :] if each.text not in ("of", "的")]
        return rest[:1] in (["thing"], ["dimension"], ["value"])

    @property
    def has_stray_time(self) -> bool:
        """Some words speak of time and are in no time phrase."""
        return bool(self._lost_times or self.has("unit") or any(map(self._is_about_time, self.pieces)))

    def time_doubt(self, reason: DoubtKind = "time-unclear") -> Doubt:
        spans = [each for each in self.pieces if each.role in ("when", "unit") or self._is_about_time(each)]
        rest = "".join(" " if any(s.start <= at < s.end for s in spans) else c for at, c in enumerate(self.text))
        words = self.text[spans[0].start : spans[-1].end] if spans else self.text
        return Doubt(reason, words, around=("", f", {rest}"))

    def doubt(self) -> Doubt | None:
        """The first leftover that may narrow the question. To pass over it would be to answer a wider one."""
        if self.has_stray_time:
            return self.time_doubt()
        for piece in self.leftovers:
            if len(self.leftovers) > _MOST_UNUSED or self._may_narrow(piece):
                return self.name_doubt(self._whole_name(piece))
        if self.idle_negations:
            return Doubt("negation", self.idle_negations[0].text)
        for before, piece, after in zip(self.pieces, self.pieces[1:], self.pieces[2:], strict=False):
            # “Instead of Japan” turns a name down, and “except a.com at fj-1” may leave out either one or the pair.
            is_turned_down = before.role == "again" and lower(piece.text) == "of"
            is_paired = before in self.negated and before.role == after.role == "value" and after not in self.negated
            if is_turned_down or (is_paired and piece.role == "in"):
                return Doubt("negation", self.text[before.start : after.end])
        return None

    def name_doubt(self, piece: Piece) -> Doubt:
        if self.subject.fault:
            return Doubt("no-data", piece.text, [self.subject.fault])
        return Doubt("name", piece.text, self.like(piece.text), (self.text[: piece.start], self.text[piece.end :]))

    def is_unknown_place(self, piece: Piece) -> bool:
        """As in “5xx in Atlantis”. A question for figures has other unknown words too: those for what to measure."""
        before = self.pieces[: self.pieces.index(piece)][-1:]
        return piece.role == "unknown" and any(
            each.role == "not" or lower(each.text) in ("in", "在") for each in before
        )

    def _is_about_time(self, piece: Piece) -> bool:
        index = self.pieces.index(piece)
        before = self.pieces[index - 1].role if index else ""
        if piece.role == "time":
            return before in ("value", "unknown") and piece not in self.leftovers and self._ends_phrase(index)
        if piece.role != "unknown":
            return False
        after = self.pieces[index + 1].role if index + 1 < len(self.pieces) else ""
        is_zone = before == "when" and re.fullmatch(r"(?i)[a-z]{1,2}[sde]?t", piece.text)
        return bool(is_zone or (after == "unit" and re.fullmatch(r"[\d.]+", piece.text)))

    def _ends_phrase(self, index: int) -> bool:
        """“Tokyo time” names a zone, and “handshake time” does not."""
        return self.pieces[index - 1].role == "value" or self.pieces[index - 1].text[0].isupper()

    def _may_narrow(self, piece: Piece) -> bool:
        word, index = piece.text, self.pieces.index(piece)
        if piece.role == "topic":
            # Whatever goes wrong, it goes wrong for requests and connections.
            return not (self.fit and piece.terms <= {"request", "connection"})
        if re.search(r"[\d_%<>]|\w-\w", word) or (piece.start and word[0].isupper()) or is_territory(lower(word)):
            return True
        is_verb = re.search(r"(?i)\b(?:fail\w*|unable|able|trying|try|need|want) to $", self.text[: piece.start])
        if is_verb or _SPEAKING.match(self.text, piece.end) or re.fullmatch(r"(?i)[aeu]*[hm]+|a*(?:ha)+h?", word):
            return False
        earlier = [each for each in self.pieces[:index] if each.text.lower() not in ("the", "our", "all", '"', "“")]
        before = earlier[-1].role if earlier else ""
        after = self.pieces[index + 1].role if index + 1 < len(self.pieces) else ""
        leading = [each.role for each in earlier if each.role != "plain"][-1:]
        if word.isascii() and leading in (["in"], ["not"], ["only"]):
            return True
        if before in ("in", "not", "non", "only", "value", "dimension", "thing", "and", "or", "also", "because"):
            return True
        if before == "again" and not self.has("topic"):
            return True
        if after in ("value", "dimension", "thing", "of", "and", "or", "aside", "again", "causing", "not"):
            return True
        if HAN.search(word):
            return self._may_be_a_chinese_name(index)
        is_alone = before in ("", "comma", "stop", "when") and after in ("", "comma", "stop", "when")
        # A terse question puts its names on either side of the topic: “dns timeouts verizon”.
        is_beside_topic = after == "topic" or (before == "topic" and after in ("", "comma", "stop", "when"))
        return is_alone or (is_beside_topic and not word.endswith("ly")) or bool(self.like(word))

    def _may_be_a_chinese_name(self, index: int) -> bool:
        """A name stands before what it qualifies, alone, or where a place would. Other words only tell a story."""
        name = self._whole_name(self.pieces[index])
        before, after = self.text[: name.start], self.text[name.end :]
        breaks = [each for each in self.pieces if each.role in ("comma", "stop")]
        first = max((each.end for each in breaks if each.end <= name.start), default=0)
        last = min((each.start for each in breaks if each.start >= name.end), default=len(self.text))
        earlier = [each for each in self.pieces if first <= each.start and each.end <= name.start]
        later = [each for each in self.pieces if name.end <= each.start and each.end <= last]
        if (before[-1:] in _GAPS and after[:1] in _GAPS) or self.like(name.text):
            return True
        if any(each.role in ("value", "thing") or each.terms - DIRECTIONS for each in later):
            # One character, well after the place, is part of a verb.
            return len(name.text) > 1 or all(each.role != "value" for each in earlier[:-1])
        if len(name.text) < 2 or any(each.role in ("why", "topic") for each in earlier + later):
            return False
        is_troubled = any(each.role == "trouble" for each in later[:1])
        return bool(_BEFORE_A_PLACE.search(before) and (_AFTER_A_PLACE.match(after) or is_troubled))

    def _whole_name(self, piece: Piece) -> Piece:
        """The 大 of 大连 or of 加拿大 has been taken for a word."""
        start, end = piece.start, piece.end
        if HAN.match(piece.text):
            singles = [each for each in self.pieces if len(each.text) == 1 and HAN.match(each.text)]
            singles = [each for each in singles if each.text not in "的了在和与及或是看查"]
            if len(piece.text) == 1 and any(each.end == start for each in singles):
                start -= 1
            elif any(each.start == end for each in singles):
                end += len(piece.text) == 1 or self.text[end + 1 : end + 2] in _GAPS
        return Piece("unknown", start, end, self.text[start:end])

    def like(self, word: str) -> list[str]:
        subject, wanted = self.subject, lower(word)
        known = {spelling: names[0][1] for spelling, names in subject.spellings.items()}
        holding = [each for each in known if wanted in each and (len(wanted) > 3 or HAN.search(wanted))]
        close = holding or get_close_matches(wanted, list(known)[:20_000], _MOST_CHOICES, 0.75)
        scenarios = [name for _, name in subject.scenarios_like(word)]
        return list(dict.fromkeys([*(known[each] for each in close), *scenarios]))[:_MOST_CHOICES]
