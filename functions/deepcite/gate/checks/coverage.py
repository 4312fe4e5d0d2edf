"""Does the report deal with everything that was asked?"""

from collections.abc import Iterator

from deepcite.errors import Problem
from deepcite.gate.checks.layout import is_placeholder
from deepcite.gate.subject import Subject
from deepcite.text.words import content_words

_NAMED_SHARE = 0.6


def items_answered(subject: Subject) -> Iterator[Problem]:
    draft, ids = subject.draft, subject.inputs.item_ids
    for item in subject.inputs.items:
        sections = draft.sections_for(item.id, ids)
        if all(map(is_placeholder, sections)) and not draft.declares_open(item.id):
            yield Problem(
                f"{item.id} (“{item.text}”) is neither answered nor declared open",
                f"answer it under a heading that starts with {item.id}, or name {item.id} under Open questions",
                sections[0].heading.block.line if sections else None,
            )


def intent_covered(subject: Subject) -> Iterator[Problem]:
    intent = subject.inputs.intent
    texts = [unit.text for unit in subject.draft.units if unit is not subject.draft.title]
    vocabularies = [set(content_words(text)) for text in texts]
    targets = {target: set(content_words(target)) for target in intent.comparison_targets}
    wanted = [("comparison target", target) for target in targets]
    wanted += [("required dimension", dimension) for dimension in intent.required_dimensions]
    for kind, phrase in wanted:
        words = set(content_words(phrase))
        # "Harbour line" does not cover "Valley line": what tells a target from the others must be there.
        own = (
            words.difference(*(other for target, other in targets.items() if target != phrase))
            if phrase in targets
            else words
        )
        if own:
            covered = any(own & found and len(words & found) >= _NAMED_SHARE * len(words) for found in vocabularies)
        else:
            covered = any(phrase.casefold() in text.casefold() for text in texts)
        if not covered:
            yield Problem(
                f"the {kind} “{phrase}” is neither covered nor declared open",
                "cover it, in those words, or name it under Open questions",
            )
