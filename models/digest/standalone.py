"""Whether a sentence can be read without the review that it came from."""

import re

from crowdvoice.core.language import has_han
from crowdvoice.core.text import ADJECTIVE, NOUN, VERB
from crowdvoice.models.digest.document import Quote

MIN_WORDS, MAX_WORDS = 5, 32
_LEANS_BACK = re.compile(
    r"\W*(?:also|although|and|anyway|because|besides|but|finally|however|instead|neither|nor|or"
    r"|otherwise|plus|so|still|then|therefore|though|which|yet|again|even|next|secondly|thirdly"
    r"|lastly|that|those|another|other than that|in fact|in addition|on the other hand|as a result"
    r"|well|oh|yes|now|not|after that|either|both|same|update|edit|ps|whether|for example)\b"
    r"|但|不过|可是|而且|另外|还有|然后|所以|结果|于是|其次|再者|最后|因此|就是|只是|也|还|补充",
    re.IGNORECASE,
)
_STRANGERS = frozenset(("he", "she", "him", "her", "his", "he's", "she's", "他", "她"))
# A list's number, a heading, a question, a trailing-off, one glued to the next, or a loose end.
_UNTIDY = re.compile(
    r"^\W*\d+\s*[.)、）]|^[^\w\"'“]|[?？:：,，]\s*$|\.\s?\.|…|[a-z][.!][A-Z\d]|[a-z]{3}[A-Z][a-z]"
    r"| (?:that|for|and|but|the|a)[.!]$|[a-zA-Z]$"
)


def stands_alone(quote: Quote) -> bool:
    text, tags = quote.text, set(quote.sentence["tags"])
    is_whole = text.count("(") == text.count(")") and text.count('"') % 2 == 0
    is_written = has_han(text) or (text[0].isupper() and not text.isupper() and VERB in tags)
    return (
        MIN_WORDS <= quote.words <= MAX_WORDS
        and is_whole
        and is_written
        and bool(tags & {NOUN, ADJECTIVE})
        and _STRANGERS.isdisjoint(quote.sentence["tokens"])
        and not _LEANS_BACK.match(text)
        and not _UNTIDY.search(text)
    )
