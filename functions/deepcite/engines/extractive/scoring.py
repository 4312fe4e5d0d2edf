"""How well an extract answers an item: its words, its place, its kind and its flaws."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from deepcite.engines.extractive.asked import Asked, credit, is_framing, word_pairs, words_of
from deepcite.engines.extractive.extracts import Extract, extracts_of, last_term
from deepcite.engines.wording import cue
from deepcite.errors import DeepciteError
from deepcite.sources.model import Passage
from deepcite.text.sentences import split_sentences
from deepcite.text.words import content_words, tokens, word_count

# What a word of the question is worth when it is not in the extract, but in its surroundings.
IN_LEAD_IN, IN_HEADING, IN_TITLE, IN_PASSAGE = 0.9, 0.7, 0.6, 0.4
IN_IDENTIFIER = 0.6  # "table" in `table_info`
ENOUGH, ENOUGH_OF_MANY, MANY_WORDS = 0.52, 0.4, 7
GRAVE = 0.25
NEAR = 60  # characters, from a figure to what it counts
KIND_WEIGHTS = {"amount": 0.2, "limit": 0.3, "time": 0.25, "default": 0.3, "reason": 0.12, "method": 0.15}
_IDENTIFIER = re.compile(r"\b[^\W_]+(?:_+[^\W_]+)+", re.ASCII)
_TITLE_PARTS = re.compile(r" [—–|:-]+ ")


@dataclass(frozen=True)
class Ranked:
    extract: Extract
    score: float
    answers: bool  # else it merely touches on the item
    is_sound: bool  # fit to stand beside a better one: on the point, and without a grave flaw


@dataclass(frozen=True)
class Place:
    passage: Passage
    title: str
    term: str  # the last one defined before the passage
    lead_in: str  # of a list that the passage goes on with
    opens_section: bool
    opens_source: bool
    standing: float  # from the passage's rank, and the kind of page

    @property
    def name(self) -> str:
        return name_in(self.title)


def name_in(title: str) -> str:
    """A title without its subtitle and the site's name."""
    return _TITLE_PARTS.split(title)[0]


def scored_extracts(asked: Asked, place: Place) -> Iterator[Ranked]:
    try:
        extracts = list(extracts_of(place.passage, place.lead_in))
    except DeepciteError:  # nested too deeply to be prose
        return
    key_word = max(asked.weights, key=asked.weights.__getitem__, default="")
    for extract in extracts:
        said = f"{extract.term} {extract.body}"
        prose = _IDENTIFIER.sub(lambda name: name[0] if name[0].lower() in asked.text.lower() else "", said)
        own = {word: max(credit(word, prose), IN_IDENTIFIER * credit(word, said)) for word in asked.all_words}
        held = {word: max(worth, _around(word, extract, place)) for word, worth in own.items()}
        if not any(held[word] >= IN_TITLE for word in asked.weights):
            continue
        score = _share(asked.weights, held) + 0.2 * _share(asked.subject, held) + place.standing
        score += _wording(asked, extract) + _position(asked, extract, place) + _kind(asked, extract)
        flaws = _flaws(extract)
        score -= flaws + 0.2 * _repeats_itself(asked, extract)
        is_sound = held.get(key_word, 0) > IN_PASSAGE and flaws < GRAVE
        yield Ranked(extract, score, _answers(asked, extract, own, held), is_sound)


def _around(word: str, extract: Extract, place: Place) -> float:
    passage = place.passage
    texts = [(IN_LEAD_IN, extract.lead_in), (IN_HEADING, passage.heading), (IN_TITLE, place.title)]
    # Another row, or another term's entry, is about something else.
    if not (extract.is_row or extract.term):
        texts += [(IN_PASSAGE, passage.text), (IN_HEADING, "" if last_term(passage) else place.term)]
    return max(worth * credit(word, text) for worth, text in texts)


def _share(weights: Mapping[str, float], held: Mapping[str, float]) -> float:
    return sum(weight * held[word] for word, weight in weights.items())


def _answers(asked: Asked, extract: Extract, own: Mapping[str, float], held: Mapping[str, float]) -> bool:
    """Most of what the item asks about must be there: a word or two in common is no answer."""
    telling = [word for word in asked.weights if not is_framing(word)] or list(asked.weights)
    telling = [word for word in telling if word in asked.own] or telling
    found = sum(held[word] > 0 for word in telling)
    enough = ENOUGH_OF_MANY if len(telling) >= MANY_WORDS else ENOUGH
    # Here it only matters whether a word is near, not how near.
    near = {word: 1 if worth >= IN_TITLE else 1.5 * worth for word, worth in held.items()}
    is_covered = _share(asked.weights, near) >= enough and (found * 2 > len(telling) or found >= 4)
    is_linked = any(own[word] or credit(word, extract.lead_in) for word in telling)
    is_covered &= not asked.own or any(held[word] >= IN_TITLE for word in asked.own)
    return is_covered and is_linked and not asked.unknown and not extract.body.endswith(("?", "？"))


def _wording(asked: Asked, extract: Extract) -> float:
    """For putting the words as the question does, and early: a sentence is about what it begins with."""
    said = f"{extract.term} {extract.body}"
    pairs = len(asked.pairs & word_pairs(said)) / max(len(asked.pairs), 1)
    lacking = cue("question", "without").search(asked.text)
    pairs += bool(
        lacking and set(content_words(lacking[1])) & words_of(" ".join(cue("gives", "without").findall(said)))
    )
    return 0.3 * pairs + 0.12 * sum(asked.weights.get(word, 0) for word in set(content_words(said)[:4]))


def _position(asked: Asked, extract: Extract, place: Place) -> float:
    """For coming first under a heading, a title or a lead-in that says what the item asks."""
    first = 1 if extract.opens_block else 0.6
    return first * max(
        0.35 * sameness(asked, extract.lead_in),
        0.3 * _is_the_term(asked, extract),
        (0.3 if place.opens_section else 0.12) * sameness(asked, place.passage.heading),
        (0.25 if place.opens_source else 0.1) * sameness(asked, place.name),
    )


def sameness(asked: Asked, name: str) -> float:
    """1 if the name has the item's words and no others."""
    words = [word for word in words_of(name) if not word.isdigit() or word in asked.weights]
    inside = sum(credit(word, asked.text) > 0 for word in words) / max(len(words), 1)
    return math.pow(inside, 1.5) * sum(weight * credit(word, name) for word, weight in asked.weights.items())


def _is_the_term(asked: Asked, extract: Extract) -> float:
    """A term is a name, so another word with the same stem is seldom it."""
    name = extract.term.partition("(")[0]
    is_spelled_alike = any(word in asked.text.lower() for word in tokens(name))
    return sameness(asked, name) * (1 if is_spelled_alike else 0.4) if name else 0


def _kind(asked: Asked, extract: Extract) -> float:
    """For being the kind of answer that the item wants."""
    kinds = [kind for kind in asked.wants if kind != "definition" and cue("gives", kind).search(extract.body)]
    if "amount" in kinds and not _counts_something_asked(asked, extract):
        kinds.remove("amount")
    if "method" in asked.wants:
        return _instructs(asked, extract) + sum(KIND_WEIGHTS.get(kind, 0.12) for kind in kinds)
    if "amount" in kinds and extract.is_row:
        kinds.append("tabled")  # A row says what its figure measures; a sentence may only have one nearby.
    defines = 0.3 * _defines(asked, extract) if "definition" in asked.wants else 0
    return defines + sum(KIND_WEIGHTS.get(kind, 0.12) for kind in kinds)


def _instructs(asked: Asked, extract: Extract) -> float:
    """A way to do something often begins with the asker's verb, and seldom with what cannot be done."""
    opening = content_words(extract.body.partition(" ")[0])
    begins_with_verb = bool(opening) and opening[0] == next(iter(asked.weights), "") and extract.opens_block
    denies = cue("sentence", "denies").search(extract.body) and not cue("question", "without").search(asked.text)
    return 0.2 * begins_with_verb - 0.2 * bool(denies)


def _counts_something_asked(asked: Asked, extract: Extract) -> bool:
    body = extract.body
    near = (body[max(each.start() - NEAR, 0) : each.end() + NEAR] for each in cue("gives", "amount").finditer(body))
    return extract.is_row or any(credit(word, text) for text in near for word in asked.weights)


def _repeats_itself(asked: Asked, extract: Extract) -> bool:
    """Whether the second of two sentences would do as well alone."""
    if extract.sentences == 1 or cue("sentence", "dangles").match(last := split_sentences(extract.body)[-1]):
        return False
    return all(credit(word, f"{extract.term} {last}") >= credit(word, extract.body) for word in asked.weights)


def _defines(asked: Asked, extract: Extract) -> float:
    """How much of the item stands before a verb such as "is a", or is the term of a definition list."""
    if extract.term and extract.opens_block:
        return _is_the_term(asked, extract)
    verbs = cue("gives", "definition").finditer(extract.body, 0, 2 * NEAR)
    return max((sameness(asked, extract.body[: verb.start()]) for verb in verbs), default=0)


def _flaws(extract: Extract) -> float:
    body, words = extract.body, word_count(extract.body)
    prose = re.sub(r"`[^`]*`", "", body)
    flaws = (
        (0.35, not extract.is_whole),
        (0.3, extract.dangles),
        (0.1, body[0].islower() and not extract.term),
        (0.15, bool(re.search(r"[?？]\s", body))),
        (0.3, bool(cue("sentence", "points").search(body))),
        (0.15, bool(cue("sentence", "change").search(body))),
        (0.4, bool(cue("sentence", "markup").search(body))),
        (0.25, sum(map(str.isalpha, prose)) < (0.15 if extract.is_row else 0.35) * len(body)),
        (0.2, body.count("`") > 12),
        (0.12, words < 7 and not (extract.term or extract.is_row)),
        (0.06, extract.sentences > 1),
    )
    return sum(cost for cost, holds in flaws if holds) + 0.003 * max(words - 25, 0)
