"""Sentences as unit TF-IDF vectors of their content words' stems, weighted among themselves."""

import numpy as np
from scipy import sparse

from crowdvoice.core.ragged import edges_of, owners
from crowdvoice.models.digest.document import Document
from crowdvoice.models.nlp.terms import stem
from crowdvoice.models.state import Array


def tf_idf(sentences: list[list[str]]) -> sparse.csr_array:
    """From each sentence's content words."""
    _, stems = np.unique([stem(term) for each in sentences for term in each], return_inverse=True)
    return _vectors(owners(edges_of(list(map(len, sentences)))), stems, len(sentences))


def tf_idf_of(document: Document) -> sparse.csr_array:
    sentences = document.sentences
    token, quote = sentences.tokens_in(document.rows)
    is_term = sentences.is_content[token]
    return _vectors(quote[is_term], sentences.stem[token[is_term]], len(document.rows))


def _vectors(sentence: Array, stems: Array, count: int) -> sparse.csr_array:
    """From the sentence and the stem of each use of a term."""
    cells, uses = np.unique(stems.astype(int) * count + sentence, return_counts=True)
    stems, rows = np.divmod(cells, count)
    _, users = np.unique(stems, return_counts=True)
    weights = uses * np.repeat(np.log1p(count / users), users)
    weights /= np.sqrt(np.bincount(rows, weights**2)[rows])
    return sparse.csc_array((weights, rows, edges_of(users)), (count, len(users))).tocsr()
