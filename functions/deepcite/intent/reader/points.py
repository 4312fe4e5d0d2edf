"""Dates as people write them: "early 2024", "12 March 2021", "2021年第一季度"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from deepcite.intent.periods import Period, months, period
from deepcite.intent.vocabulary import cue, standard_name, words

_MONTHS = [name[:3] for name in words("months")]
_MONTH = "|".join([*words("months"), "sept", *_MONTHS])
_POINT = re.compile(
    rf"(?:\b(?:the )?(?P<part>{cue('early').pattern}|{cue('middle').pattern}|{cue('late').pattern})[ -])?"
    r"(?:\b(?:Q(?P<q>[1-4])|(?:the )?(?P<nth>first|second|third|fourth) (?P<unit>quarter|half) of) )?"
    rf"(?:\b(?:(?P<day_first>\d\d?)(?:st|nd|rd|th)? )?(?P<name>{_MONTH})\.?(?: (?P<day>\d\d?)(?:st|nd|rd|th)?)?,? )?"
    r"(?:(?<![\w/])(?P<month_first>0?[1-9]|1[0-2])/|\bthe (?=\d{3}0s))?"
    r"(?<![\w$€£¥])(?<!\d\.)(?P<year>1[5-9]\d\d|20\d\d|2100)(?P<decade>(?<=0)(?:s|年代))?"
    r"(?![\w%]|[.,]\d| ?(?:words|characters|[字个人元名次]))"
    r"(?:[-/](?P<iso_month>0\d|1[0-2])(?:[-/](?P<iso_day>\d\d))?(?!\d))?"
    r"(?: ?年(?: ?(?P<zh_month>\d\d?) ?月份?(?: ?(?P<zh_day>\d\d?) ?[日号])?"
    r"|第?(?P<zh_q>[一二三四1-4])季度|(?P<zh_half>[上下])半年)?"
    rf"(?P<zh_part>{cue('early').pattern}|{cue('middle').pattern}|{cue('late').pattern})?)?",
    re.IGNORECASE | re.ASCII,
)
_PARTS = {"early": (1, 3), "middle": (6, 6), "late": (10, 12)}


@dataclass(frozen=True)
class Point:
    start: int
    end: int
    days: Period
    vague: bool  # "before the end of 2022" takes in all of 2022, where "before 2022" takes in none


def find_points(text: str) -> Iterator[Point]:
    for match in _POINT.finditer(text):
        part = match["part"] or match["zh_part"] or ""
        try:
            yield Point(*match.span(), _days(match, part), bool(part) and not cue("start_of").match(part))
        except ValueError:
            continue


def _days(match: re.Match[str], part: str) -> Period:
    year = int(match["year"])
    if match["decade"]:
        return Period(period(year).first, period(year + 9).last)
    in_digits = match["iso_month"] or match["zh_month"] or match["month_first"]
    month = _MONTHS.index(match["name"][:3].lower()) + 1 if match["name"] else in_digits
    if month:
        day = match["day_first"] or match["day"] or match["iso_day"] or match["zh_day"]
        return period(year, int(month), int(day) if day else None)
    if match["zh_half"]:
        return months(year, 1, 6) if match["zh_half"] == "上" else months(year, 7, 12)
    if nth := match["q"] or match["nth"] or match["zh_q"]:
        length = 6 if (match["unit"] or "").lower() == "half" else 3
        last = int(standard_name("numbers", nth) or nth) * length
        return months(year, last - length + 1, last)
    return months(year, *next((span for name, span in _PARTS.items() if cue(name).fullmatch(part)), (1, 12)))
