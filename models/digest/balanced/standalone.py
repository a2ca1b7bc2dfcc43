"""Whether a sentence can be read without the review that it came from."""

from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.text import ADJECTIVE, NOUN, VERB
from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.state import Array

MIN_WORDS, MAX_WORDS = 5, 32
# The patterns are RE2's, whose \W, \b, \d and \s know only ASCII.
_MARK, _SPACE = r"[^\pL\pN_]", r"[\s\pZ]"
_LEANS_BACK = (
    rf"(?i)^(?:{_MARK}*"
    r"(?:also|although|and|anyway|because|besides|but|finally|however|instead|neither|nor|or"
    r"|otherwise|plus|so|still|then|therefore|though|which|yet|again|even|next|secondly|thirdly"
    r"|lastly|that|those|another|other than that|in fact|in addition|on the other hand|as a result"
    r"|well|oh|yes|now|not|after that|either|both|same|update|edit|ps|whether|for example)"
    rf"(?:{_MARK}|$)"
    r"|但|不过|可是|而且|另外|还有|然后|所以|结果|于是|其次|再者|最后|因此|就是|只是|也|还|补充)"
)
_STRANGERS = frozenset(("he", "she", "him", "her", "his", "he's", "she's", "他", "她"))
# A list's number, a heading, a question, a shout, a trailing-off, a run-on, or a loose end.
_UNTIDY = (
    rf"^{_MARK}*\p{{Nd}}+{_SPACE}*[.)、）]|^[^\pL\pN_\"'“]|[?？:：,，]{_SPACE}*$|\.{_SPACE}?\.|…"
    r"|[a-z][.!][A-Z\p{Nd}]|[a-z]{3}[A-Z][a-z]| (?:that|for|and|but|the|a)[.!]$|[a-zA-Z]$| !|!!"
)


def stand_alone(sentences: Sentences) -> Array:
    """For each sentence."""
    tokens, words, is_chinese = sentences.tokens, sentences.words, sentences.is_chinese
    stands: Array = (
        (words >= MIN_WORDS)
        & (words <= MAX_WORDS)
        & (is_chinese | sentences.any(tokens.tagged(VERB)))
        & sentences.any(tokens.tagged(NOUN, ADJECTIVE))
        & ~sentences.any(tokens.among(_STRANGERS))
    )
    texts = list(compress(sentences.texts, stands.tolist()))
    flawed = pc.match_substring_regex(pa.array(texts, pa.string()), f"(?:{_LEANS_BACK})|{_UNTIDY}")
    is_written = np.fromiter(map(_is_written, texts, is_chinese[stands].tolist()), bool)
    stands[stands.copy()] = is_written & ~flawed.to_numpy(zero_copy_only=False)
    return stands


def _is_written(text: str, is_chinese: bool) -> bool:
    if not is_chinese and (not text[0].isupper() or text.isupper()):
        return False
    if "(" in text or ")" in text or '"' in text:
        return text.count("(") == text.count(")") and text.count('"') % 2 == 0
    return True
