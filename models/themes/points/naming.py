"""Names a point in the words of one of its opinions, and judges which are good to quote."""

import re
from collections.abc import Callable, Container, Iterable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.hashing import hash_text
from crowdvoice.core.text import clean
from crowdvoice.models.nlp.hashed_words import UNSPACED, HashedWords
from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.vectors import Meanings
from crowdvoice.models.themes.points.opinions import Sample

Encode = Callable[["pd.Series[str]"], Meanings]

REPORT_LANGUAGE = "en"
# With fewer of a domain's reviews in the report's language, its names are in its commonest.
LEAST_LANGUAGE_SHARE = 0.15
SHORTLIST, KEY_DIGITS = 30, 8
# A name's merit is its cosine with the point's centre, and these. They began as a regression on
# the names that were judged for training, and were adjusted by reading the development sets.
STATEMENT_WEIGHT, CONFIDENCE_WEIGHT, USUAL_WORDS_WEIGHT, LANGUAGE_BONUS = 0.15, 0.15, 0.05, 0.3
# Each further word claims more, and is true of fewer.
LENGTH_PENALTY, CURT_WORDS, CURT_PENALTY = 0.16, 3, 0.07
FLAW_PENALTY, SAME_WORDS_WEIGHT = 0.08, 0.025
# A word is as usual as can be once this share of a point's opinions have it, and so many.
USUAL_SHARE, USUAL_OPINIONS = 0.15, 5
# A proper name that fewer of them have is one case of many, as in "Add Ukraine". It counts as
# used so many times. German capitalises every noun, so its proper names cannot be told.
LEAST_PROPER_SHARE, RARE_PROPER_USES, CAPITALISES_NOUNS = 0.3, 0.01, "de"
# A quote of about this many words says something, and is read at a glance.
QUOTE_WORDS = 12

_UNSPACED_LETTER = f"[{UNSPACED}]"
_LINK = re.compile(
    r"^(?:(?:and|but|also|plus|however|although|(?:even )?though|so|then|yet|now|well|oh|first"
    r"|second|third|unfortunately|sadly|honestly|overall|because|except|that|which|cons?|pros?"
    r"|(?:ya |parce )?que|pero|aunque|adem[aá]s|sin embargo|par contre|cependant|aber|dass|leider"
    r"|maar|dat|helaas|porém|però|purtroppo|но|что)\b[\s,:]+"
    r"|(?:而且|但是?|就是|就|也|不过|还有|另外|并且|可是|只是|感觉|结果)[，,]?|\d[.)、]\s*(?!\d))+",
    re.IGNORECASE,
)
# What a name is better without, as in "It is just too small" and "Do not buy not enough storage".
_PREAMBLE = re.compile(
    r"^(?:(?:(?:i|we) (?:think|feel)(?: that)?|just|simply|way(?= too)"
    r"|(?:my|our)(?= \w+ (?:is|are|was|were)\b)"
    r"|(?:do(?: not|n['’]?t) buy|(?:it|they)(?: is| are| was| were|['’]s|['’]re))"
    r"(?= (?:too|very|so|not|way|just|hard)\b)) )+",
    re.IGNORECASE,
)
_NUMBER = (
    r"two|three|four|five|six|seven|eight|nine|ten|twelve|twenty"
    r"|(?:thir|fou?r|fif|six|seven|eigh|nine)(?:teen|ty)"
)
_DURATION = rf"\b(?:an?|one|{_NUMBER}|few|of|\d+) (?:minute|hour|day|week|month|year)s?\b"
_HOW_OFTEN = (
    r"\b(?:(?:every(?: single)?|all the|all of the|most of the) time|every day|constantly|always"
    r"|frequently|randomly|suddenly|at all|any ?more|(?:for no|without any|without) reason)\b"
)
# How long it took, and how often, is one reviewer's own story.
_OWN_STORY = re.compile(
    rf"(?i) (?:(?:after|for|in|within) (?:\w+ ){{0,2}}{_DURATION}|{_HOW_OFTEN})$"
)
_PAUSE = re.compile(r"[,;:，；：。.!！?？()（）]\s*|\s[-–—]+\s")
# What keeps a phrase from being a statement: a number, a person, vagueness, a lost start or end,
# a question, a second clause, a hedge, or a proper name.
_FLAWS = (
    rf"(?i)\d|\b(?:{_NUMBER})\b",
    f"(?i){_DURATION}",
    f"(?i){_HOW_OFTEN}",
    r"(?i)\b(?:and|or|but|if|because|when)\b",
    r"(?i)\b(?:kinda|kind of|slightly|somewhat|a little|bit|pretty much)\b|^(?:more|less) ",
    r"(?i)\b(?:i|i['’]m|i['’]ve|me|my|we|our|us|you|your)\b|我",
    r"(?i)\b(?:issues?|problems?|it|this|that|crap\w*|shit\w*|sucks?)\b|问题|垃圾",
    r"(?i)^(?:is|are|was|were|be|being|has|have|had|a|an|of|to|in|on|with|for|as|if|when|even)\b",
    r"(?i)^(?:after|before|while|since|once|until)\b",
    r"(?i)^(?:(?:can|could|do|did|will|would) (?:i|we|you)|why|how|what|where|at least)\b",
    r"""["“”()（）,，.。!！*]""",
    r"\s[A-Z][a-z]",
    r"\s(?:a|an|the|and|for|of|to|with|ser|estar|muy|que|de|el|la|una?|être|très|les?|sehr|een)$",
)
_ARTICLE = r"^(?:the|an?|this|these|my|its|their|el|la|los|las|le|les|der|die|das) "
_STUTTER = re.compile(rf"(?i)\b(\w+) \1\b|({_UNSPACED_LETTER}{{1,2}})\2")
# Other short words in capitals may be abbreviations, such as USB.
_SHOUTED = re.compile(r"\b(?:NOT?|TOO|VERY|SO|MY|ALL|ONLY|WAY|BAD|POOR|SLOW|DOES|WILL|DO)\b")
_EDGES = re.compile(r"^[\W_]+|[\W_]+$")


def words_in(texts: "pd.Series[str]") -> Array:
    """Two characters of a script with no spaces count as one."""
    counts, is_plain = _between_spaces(texts), texts.str.isascii().to_numpy()
    others = texts[~is_plain]
    spaced = _between_spaces(others.str.replace(_UNSPACED_LETTER, " ", regex=True))
    counts[~is_plain] = spaced + others.str.count(_UNSPACED_LETTER).to_numpy(float) / 2
    return counts


def _between_spaces(texts: "pd.Series[str]") -> Array:
    # Splitting takes a fifth of the time of a pattern that counts.
    trimmed = pc.ascii_trim_whitespace(pa.array(texts, pa.large_string()))
    words = np.asarray(pc.list_value_length(pc.ascii_split_whitespace(trimmed)), float)
    counts: Array = words * np.asarray(pc.not_equal(trimmed, ""))
    return counts


def naming_language(reviews: pd.DataFrame) -> str:
    shares = reviews["language"].value_counts(normalize=True).sort_index()
    is_common = shares.get(REPORT_LANGUAGE, 0) >= LEAST_LANGUAGE_SHARE
    return REPORT_LANGUAGE if is_common else str(shares.idxmax())


def name_candidates(sample: Sample, labels: Array, centres: Array, encode: Encode) -> pd.DataFrame:
    """The `name`s that each `label` could have, the best first: opinions, and their clauses."""
    own = np.flatnonzero(labels >= 0)
    language = naming_language(sample.reviews)
    is_native = sample.table["language"] == language
    rows = sample.table[["text", "confidence"]].assign(label=labels, is_native=is_native).iloc[own]
    uses = _uses_of_words(rows, _proper_words(sample, language))
    writers = sample.table["review_id"].map(sample.reviews.set_index("review_id")["text_hash"])
    copies = writers.iloc[own].groupby([rows["label"], _bare(rows["text"])]).nunique()
    rank = partial(_ranked, centres=centres, uses=uses, copies=copies)
    best = rank(rows, sample.meanings[own]).drop_duplicates(["label", "text"])
    best = best.groupby("label").head(SHORTLIST)
    parts = best.assign(text=best["text"].map(_wordings)).explode("text")
    parts = parts.dropna(subset="text").astype({"text": str}).drop_duplicates(["label", "text"])
    # A subject alone says nothing of what is wrong with it.
    parts = parts[~_bare(parts["text"]).isin(_plain(sample.table["target"]))]
    ranked = rank(parts, encode(parts["text"]))
    return ranked.assign(name=ranked["text"].map(_without_preamble))


def key_of(name: str) -> str:
    return hash_text(name.lower())[:KEY_DIGITS]


def first_free(names: "pd.Series[str]", taken: Container[str]) -> str:
    """`taken` holds the keys of names."""
    numbered = (f"{next(iter(names), 'Point')} ({number})" for number in range(2, 1000))
    return next(each for each in (*names, *numbered) if key_of(each) not in taken)


def unnumbered(name: str) -> str:
    """Without what `first_free` may have added."""
    return re.sub(r" \(\d+\)$", "", name)


def vectors_of_names(names: Iterable[str], encode: Encode) -> Array:
    return encode(pd.Series([unnumbered(each) for each in names], dtype=str)).point


def quotability(texts: "pd.Series[str]", sureness: Array, cosines: Array) -> Array:
    """From 0 to 1. A good quote is typical of its point, sure, whole and of fair size."""
    is_whole = ~texts.str.contains(r"^\p{Ll}|[<>]").to_numpy()
    fits = np.exp(-(np.log(words_in(texts).clip(min=1) / QUOTE_WORDS) ** 2))
    merit: Array = 0.6 * cosines.clip(0, 1) + 0.15 * sureness + 0.15 * fits + 0.1 * is_whole
    return merit


def _ranked(
    rows: pd.DataFrame,
    meanings: Meanings,
    centres: Array,
    uses: "pd.Series[float]",
    copies: "pd.Series[int]",
) -> pd.DataFrame:
    """`uses` counts the opinions of each point that have each word, and `copies` each wording.

    What few of them have is a slip of the pen, or one reviewer's own story.
    """
    own = _words_of(rows).join(uses.rename("uses"), on=["label", "word"])
    rarest = own.groupby("row")["uses"].min().reindex(range(len(rows))).fillna(1).to_numpy()
    wordings = pd.MultiIndex.from_arrays([rows["label"], _bare(rows["text"])])
    alike = copies.reindex(wordings, fill_value=1).to_numpy()
    words, stutters = words_in(rows["text"]), [bool(_STUTTER.search(x)) for x in rows["text"]]
    merit = (
        (meanings.point * centres[rows["label"]]).sum(axis=1)
        + STATEMENT_WEIGHT * meanings.p_statement
        + CONFIDENCE_WEIGHT * rows["confidence"]
        + USUAL_WORDS_WEIGHT * np.log(rarest)
        + SAME_WORDS_WEIGHT * np.log(alike)
        + LANGUAGE_BONUS * rows["is_native"]
        - FLAW_PENALTY * sum(rows["text"].str.contains(each) for each in _FLAWS)
        - FLAW_PENALTY * np.array(stutters)
        - LENGTH_PENALTY * np.log(words.clip(min=1))
        - CURT_PENALTY * (CURT_WORDS - words).clip(min=0) ** 2
    )
    return rows.assign(merit=merit).sort_values("merit", ascending=False, kind="stable")


def _uses_of_words(rows: pd.DataFrame, proper: Array) -> "pd.Series[float]":
    uses = _words_of(rows).groupby(["label", "word"]).size()
    sizes = np.bincount(rows["label"])[uses.index.get_level_values("label")]
    is_one_case = uses.index.isin(proper, "word") & (uses < LEAST_PROPER_SHARE * sizes)
    usual = np.maximum(USUAL_SHARE * sizes, USUAL_OPINIONS).astype(int)
    return uses.clip(upper=usual).astype(float).mask(is_one_case, RARE_PROPER_USES)


def _proper_words(sample: Sample, language: str) -> Array:
    """The hashes of those that are mostly capitalised in the middle of a sentence."""
    is_telling = (sample.table["language"] == language) & (language != CAPITALISES_NOUNS)
    found = sample.table.loc[is_telling, "text"].str.findall(r"\b[a-z]+ (?=([^\W\d_]{3,}))")
    words = found.explode().dropna().astype(str)
    shares = words.str.istitle().groupby(words.str.lower()).mean()
    return HashedWords.of(shares.index[shares > 0.5].tolist()).hashes(str)


def _plain(texts: "pd.Series[str]") -> "pd.Series[str]":
    return texts.str.lower().str.replace("’", "'")


def _bare(texts: "pd.Series[str]") -> "pd.Series[str]":
    return _plain(texts).str.replace(_ARTICLE, "", regex=True)


def _words_of(rows: pd.DataFrame) -> pd.DataFrame:
    found = HashedWords.of(rows["text"].tolist())
    labels = rows["label"].to_numpy()[found.owner]
    words = pd.DataFrame({"row": found.owner, "label": labels, "word": found.hashes(str)})
    return words.drop_duplicates()


def _wordings(opinion: str) -> list[str]:
    text = " ".join(clean(opinion).split())
    tidied = [_tidy(each) for each in (text, *_PAUSE.split(text))]
    timeless = (_OWN_STORY.sub("", each) for each in tidied)
    return [each for each in dict.fromkeys([*tidied, *timeless]) if len(each) > 1]


def _without_preamble(name: str) -> str:
    rest = _PREAMBLE.sub("", name)
    return _tidy(rest) if " " in rest else name


def _tidy(text: str) -> str:
    """As a sentence starts, with no shouting and no link to what went before."""
    bare = _EDGES.sub("", _LINK.sub("", _EDGES.sub("", text)))
    words = bare.split()
    is_styled = len(words) > 1 and all(each[0].isupper() for each in words if len(each) > 3)
    calm = " ".join(
        x.lower() if (is_styled and x.istitle() and x != "I") or (x.isupper() and len(x) > 4) else x
        for x in words
    )
    calm = bare.lower() if bare.isupper() else _SHOUTED.sub(lambda x: x[0].lower(), calm)
    closing = '"' * (calm.count('"') % 2)
    return calm[:1].upper() + calm[1:] + closing
