"""What ROUGE cannot see in a digest: how it reads, how fair it is, and how strongly it feels."""

from collections.abc import Iterable, Sequence
from itertools import compress
from statistics import fmean

import numpy as np

from crowdvoice.bench import classifiers
from crowdvoice.core.text import analyse, normalise, tagged_tokens
from crowdvoice.models.digest.paper.senticnet import load_senticnet
from crowdvoice.models.digest.tf_idf import tf_idf
from crowdvoice.models.nlp.terms import content_words

# A sentence that opens with one of these leans on a sentence that the digest left out.
DANGLING_OPENERS = frozenset(
    """also although and anyway because besides but finally he her his however instead neither nor
    or otherwise plus she so still then therefore though which yet""".split()  # noqa: SIM905
)


def dangling_share(digests: Sequence[list[str]]) -> float:
    openers = [normalise(sentence).partition(" ")[0] for each in digests for sentence in each]
    return fmean(opener in DANGLING_OPENERS for opener in openers)


def most_similar_pair(digest: list[str], sentences: list[str]) -> float:
    """The highest TF-IDF cosine of two of the digest's sentences, weighted among all the item's."""
    everything = list(dict.fromkeys([*digest, *sentences]))
    vectors = tf_idf([_terms(sentence) for sentence in everything])
    own = vectors[[everything.index(sentence) for sentence in digest]]
    return float(np.triu((own @ own.T).toarray(), k=1).max())


def find_complaints(sentences: list[str]) -> set[str]:
    """By a classifier that no digest method consults."""
    distinct = sorted(set(sentences))
    return set(compress(distinct, ~classifiers.english_judge()(distinct)))


def complaint_gap(digest: list[str], sentences: list[str], complaints: set[str]) -> float:
    """How far the digest's share of complaints is from the reviews'."""
    in_digest, in_reviews = (fmean(s in complaints for s in each) for each in (digest, sentences))
    return abs(in_digest - in_reviews)


def intensity(texts: Iterable[str]) -> dict[str, float]:
    """SenticNet's |intensity| of a text's mean and highest content word, averaged over texts."""
    felt = [load_senticnet().intensities(_terms(text)) or [0.0] for text in texts]
    return {"intensity": fmean(map(fmean, felt)), "highest": fmean(map(max, felt))}


def _terms(text: str) -> list[str]:
    return [word for each in analyse(text, "en") for word in content_words(tagged_tokens(each))]
