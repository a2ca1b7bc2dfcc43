"""The report's own words, dates and figures in its language. `locale/` has the translations."""

from dataclasses import dataclass
from functools import cached_property
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

import pandas as pd
from babel import Locale
from babel.dates import format_interval, format_skeleton
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from markupsafe import Markup, escape

# As for the names of points, English is chosen if this share of the reviews are in it.
LEAST_ENGLISH = 0.15


def translatable(text: str) -> str:
    """Marks a text for the catalogue. It is translated where it is shown."""
    return text


def plural(one: str, many: str) -> tuple[str, str]:
    """As `translatable`, for a text that goes with a count."""
    return one, many


NOUNS = {
    "review": plural("%(count)s review", "%(count)s reviews"),
    "rating": plural("%(count)s rating", "%(count)s ratings"),
    "date": plural("%(count)s date", "%(count)s dates"),
    "item": plural("%(count)s item", "%(count)s items"),
    "domain": plural("%(count)s domain", "%(count)s domains"),
    "point": plural("%(count)s point", "%(count)s points"),
    "row": plural("%(count)s row", "%(count)s rows"),
    "batch": plural("%(count)s batch", "%(count)s batches"),
}
NOT_GIVEN = translatable("(not given)")
COLUMN_TITLES = {
    "item": translatable("Item"),
    "language": translatable("Language"),
    "source": translatable("Source"),
    "verified": translatable("Verified"),
}
FLAGS = {"True": translatable("Yes"), "False": translatable("No")}
# British English puts the day first, as most languages do.
LOCALES = {"en": "en_GB", "zh": "zh"}


def choose_language(setting: str, counts: "pd.Series[int]") -> str:
    """`counts` has the number of reviews in each language."""
    if setting != "auto":
        return setting
    shares = counts / counts.sum()
    return "zh" if shares.idxmax() == "zh" and shares.get("en", 0) < LEAST_ENGLISH else "en"


@dataclass(frozen=True)
class Wording:
    language: str = "en"

    @cached_property
    def catalogue(self) -> Catalog:
        if self.language == "en":
            return Catalog()
        with files(__package__).joinpath("locale", f"{self.language}.po").open("rb") as file:
            return read_po(file)

    @cached_property
    def translations(self) -> NullTranslations:
        write_mo(compiled := BytesIO(), self.catalogue)
        return GNUTranslations(BytesIO(compiled.getvalue()))

    def gettext(self, text: str) -> str:
        return self.translations.gettext(text)

    def filled(self, text: str, /, **values: object) -> Markup:
        """A page's own text, translated. The values that go into it are escaped."""
        return Markup(self.gettext(text) % {name: escape(each) for name, each in values.items()})

    def for_scripts(self) -> dict[str, str]:
        """By the English text, or its singular. Chinese has no plural."""
        ids = (x.id if isinstance(x.id, str) else x.id[0] for x in self.catalogue if x.id)
        return {each: self.gettext(each) for each in ids}

    def counted(self, count: int, noun: str, shown: str | None = None) -> Markup:
        """`shown` stands in for the bare number, as a link does."""
        template = self.translations.ngettext(*NOUNS[noun], count)
        return Markup(template % {"count": escape(shown or f"{count:,}")})

    def span(self, first: pd.Timestamp, last: pd.Timestamp, by_day: bool = False) -> str:
        """Months, unless `by_day` and the span is not made of whole ones."""
        is_whole = first.is_month_start and last.is_month_end
        skeleton = "yMMMd" if by_day and not is_whole else "yMMM"
        if first == last or (skeleton == "yMMM" and first.to_period("M") == last.to_period("M")):
            return format_skeleton(skeleton, first.date(), locale=self._locale)
        return " ".join(
            format_interval(first.date(), last.date(), skeleton, locale=self._locale).split()
        )

    def column_title(self, column: str) -> str:
        if column in COLUMN_TITLES:
            return self.gettext(COLUMN_TITLES[column])
        return (column[0].upper() + column[1:]).replace("_", " ")

    def value_name(self, value: str, column: str) -> str:
        if column == "language" and value in self._locale.languages:
            return str(self._locale.languages[value])
        if column == "verified" and value in FLAGS:
            return self.gettext(FLAGS[value])
        return self.gettext(value) if value == NOT_GIVEN else value

    @cached_property
    def _locale(self) -> Locale:
        return Locale.parse(LOCALES[self.language])
