"""A figure that the passage has, but for something else: another subject, row or column."""

from collections.abc import Iterator

from deepcite.text.figures.borrowed import table_cells
from deepcite.text.figures.compare import givers, years_of
from deepcite.text.figures.model import Cell, Figure
from deepcite.text.figures.units import units_named
from deepcite.text.matching.claim import Claim
from deepcite.text.matching.directions import direction_words
from deepcite.text.matching.evidence import Evidence, Stated, shorten, words_of
from deepcite.text.matching.model import Mismatch
from deepcite.text.matching.surroundings import Weights, around_claimed, around_stated
from deepcite.text.matching.vocabulary import synonyms, weight

CHECK = "figure-context"
FIX = "check what the passage gives this figure for; correct the claim, or cite the better passage"
# The claim's words must lean this far toward another figure, and this many times further than toward its own.
LEAST_PULL, DOMINANCE = 0.35, 5
MOST_RIVALS = 40


def are_alike(one: Figure, other: Figure) -> bool:
    """Whether one could have been mistaken for the other."""
    if one.kind == "date" or other.kind == "date" or one.is_year or other.is_year:
        return one.kind == other.kind == "date" or bool(years_of(one) and years_of(other))
    kinds = {one.kind, other.kind}
    return (len(kinds) == 1 or kinds == {"amount", "version"}) and (
        not one.dimensions.isdisjoint(other.dimensions) or "version" in kinds
    )


def is_rival(stated: Figure, claimed: Figure) -> bool:
    """As `are_alike`, leaving out the "one" of "one of the largest"."""
    is_pronoun = stated.strength == "soft" and stated.is_bare and stated.readings[0].written == 1
    return stated.strength != "implied" and not is_pronoun and are_alike(stated, claimed)


def check_attachment(claim: Claim, figure: Figure, found: list[Stated], evidence: Evidence) -> Iterator[Mismatch]:
    if figure.strength != "firm" and (figure.kind != "amount" or figure.readings[0].written < 3):
        return
    if all(stated.figure.cell for stated in found):
        yield from _wrong_cell(claim, figure, found, evidence)
        return
    own = {id(stated) for stated in found}
    rivals = [s for s in evidence.stated if id(s) not in own and is_rival(s.figure, figure)][:MOST_RIVALS]
    if not rivals or (figure.before == "from" and any(stated.figure.before == "from" for stated in found)):
        return
    around = around_claimed(claim, figure)
    for rival in rivals:
        if all(_is_reversed(figure, giver, rival) or _leans_away(around, giver, rival) for giver in found):
            message = (
                f'"{figure.text}" is in {found[0].sentence.excerpt.id}, but seemingly for something else: '
                f'the words of the claim stand with "{rival.figure.text}"'
            )
            yield rival.sentence.mismatch(CHECK, "warn", message, FIX)
            return


def _is_reversed(figure: Figure, giver: Stated, rival: Stated) -> bool:
    """The claim has "from 4 to 3" for "from 3 to 4"."""
    ends = {giver.figure.before, rival.figure.before}
    return giver.sentence is rival.sentence and ends == {"from", "to"} and figure.before == rival.figure.before


def _leans_away(around: Weights, giver: Stated, rival: Stated) -> bool:
    own, other = around_stated(giver), around_stated(rival)
    # In "4 million riders, against 3 million" the noun belongs to both.
    shared = words_of(rival.figure.noun) if giver.sentence is rival.sentence and not giver.figure.noun else frozenset()
    shared |= words_of(f"{giver.figure.text} {rival.figure.text}")
    leanings = [
        closeness * weight(word) * (other.get(word, 0) - _closeness(word, own, exactly=word in other))
        for word, closeness in around.items()
        if word not in shared and word not in direction_words()
    ]
    away, toward = sum(each for each in leanings if each > 0), -sum(each for each in leanings if each < 0)
    # Ends of a range, or items of a list, belong to the same words.
    is_beside = giver.sentence is rival.sentence and own.keys() - other.keys() <= shared and _touch(giver, rival)
    return away > LEAST_PULL and away > toward * DOMINANCE and not is_beside and _has_own_subject(around, own, other)


def _closeness(word: str, weights: Weights, *, exactly: bool) -> float:
    return max(weights.get(each, 0) for each in (word, *(() if exactly else synonyms(word))))


def _touch(one: Stated, other: Stated) -> bool:
    first, second = sorted((one.figure, other.figure), key=lambda figure: figure.start)
    return not words_of(one.sentence.excerpt.text[first.end : second.start])


def _has_own_subject(around: Weights, own: Weights, other: Weights) -> bool:
    """Whether the passage ties the figure to a word that the claim doesn't put near it."""
    return any(
        closeness > 0.5 > around.get(word, 0) and closeness > other.get(word, 0) for word, closeness in own.items()
    )


def _wrong_cell(claim: Claim, figure: Figure, found: list[Stated], evidence: Evidence) -> Iterator[Mismatch]:
    around = dict.fromkeys(sorted(words_of(figure.text) - words_of(figure.digits)), 1.0) | around_claimed(claim, figure)
    others = [giver for each in claim.figures if each.start != figure.start for giver in givers(each, evidence.figures)]
    taken = {label for giver in others if not giver.is_year for label in giver.cell or ()}
    better = [_better_label(figure, around, stated, taken) for stated in found]
    if all(better) and (cell := found[0].figure.cell):
        message = (
            f'{found[0].sentence.excerpt.id} has "{figure.text}" in the row "{shorten(cell.row)}" under '
            f'"{shorten(cell.column)}", but the claim speaks of "{shorten(better[0])}"'
        )
        yield found[0].sentence.mismatch(CHECK, "warn", message, FIX)


def _better_label(figure: Figure, around: Weights, stated: Stated, taken: set[str]) -> str:
    """A row or a column that the claim names more closely than the figure's own. Other figures explain `taken`."""
    own = stated.figure.cell or Cell("", "")
    if stated.figure.text in own.row.split():
        return ""
    cells = [cell for _, _, cell in table_cells(stated.sentence.excerpt.text)]
    rows = list(dict.fromkeys(cell.row for cell in cells))
    # The first column's header says what the rows are, so any claim may name it.
    columns = list(dict.fromkeys(cell.column for cell in cells))[1:]
    if named := set(units_named(own.column)):
        # A figure with the unit of its column can't have been meant for a column without it.
        is_measured = any(reading.unit.dimension for reading in figure.readings)
        columns = [column for column in columns if not is_measured or named.intersection(units_named(column))]
    for label, others in ((own.row, rows), (own.column, columns)):
        for other in others:
            distinct = words_of(label) - words_of(other)
            pull = max((around.get(word, 0) for word in words_of(other) - words_of(" ".join(own))), default=0)
            hold = max((around.get(word, 0) for word in distinct), default=0)
            if distinct and pull > max(LEAST_PULL, hold * 1.5) and (hold or other not in taken):
                return other
    return ""
