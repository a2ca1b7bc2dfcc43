"""The stretches of a sentence that can be quoted alone, and still mean what they did.

Unlike `clauses`, they overlap. Each rule is an array with a value for every token.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from crowdvoice.core.language import has_han
from crowdvoice.core.ragged import count_in, edges_of, first_holding, last_where, ranges
from crowdvoice.core.text import ADJECTIVE, ADVERB, NOUN, VERB
from crowdvoice.models.nlp import function_words as words
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.nlp.negation import NEGATION_REACH, is_negation
from crowdvoice.models.state import Array

_NO_CUT = -1
MAX_WORDS = 12


class Cut(IntEnum):
    """Where a phrase starts or ends. ANYWHERE serves only a review with nothing better."""

    SENTENCE, CLAUSE, WITHIN, ANYWHERE = range(4)


@dataclass(frozen=True)
class Spans:
    """Phrases: each has the tokens from `first` up to `end`, and a `Cut` on either side."""

    first: Array
    end: Array
    opening: Array
    closing: Array

    def __getitem__(self, chosen: Array) -> "Spans":
        return Spans(*(each[chosen] for each in vars(self).values()))

    def __add__(self, other: "Spans") -> "Spans":
        return Spans(*map(np.append, vars(self).values(), vars(other).values()))

    def count(self, counts: Array) -> Array:
        """For each phrase, the sum over its tokens."""
        return count_in(counts, self.first, self.end)


def whole_spans(lines: Lines) -> Spans:
    """Every line's phrases, in order."""
    tokens = lines.tokens
    is_han, negates = tokens.values(has_han, bool), tokens.values(is_negation, bool)
    pauses = _pauses_after(lines, is_han)
    opening, closing = _openings(lines, pauses, negates), _closings(lines, pauses, negates, is_han)
    firsts, lasts = np.flatnonzero(opening != _NO_CUT), np.flatnonzero(closing != _NO_CUT)
    lasts_before = edges_of(closing != _NO_CUT)
    nearest, furthest = lasts_before[firsts], lasts_before[_limits(lines, firsts)]
    first, last = np.repeat(firsts, furthest - nearest), lasts[ranges(nearest, furthest)]
    spans = Spans(first, last + 1, opening[first], closing[last])
    describes, names = (spans.count(tokens.tagged(*x)) > 0 for x in ([ADJECTIVE], [VERB, NOUN]))
    return spans[describes | (names & (last > first))]


def opening_words(lines: Lines, most: int = MAX_WORDS) -> Spans:
    """Each line's start, less any words that would be left hanging."""
    tokens = lines.tokens
    edges, here = tokens.sentence_edges, np.arange(len(tokens.word))
    line_words = count_in(lines.is_word, edges[:-1], edges[1:])[tokens.sentence]
    counts = lines.is_word | (line_words == 0)
    earlier = count_in(counts, here - lines.place, here)
    hangs = tokens.among(words.CANNOT_END) & (line_words > most) & (earlier > 0)
    first = np.flatnonzero(counts & (earlier == 0))
    last = last_where(counts & (earlier < most) & ~hangs)[lines.closes]
    return Spans(first, last + 1, *(np.full_like(first, x) for x in (Cut.SENTENCE, Cut.ANYWHERE)))


def _pauses_after(lines: Lines, is_han: Array) -> Array:
    """Whether the writer paused after the token. In Chinese a space is a pause."""
    marks = _pause_marks(lines)
    is_spaced = is_han & (np.roll(lines.starts, -1) > lines.ends)
    pauses: Array = marks | lines.tokens.precedes(marks) | is_spaced
    pauses[lines.closes] = lines.is_whole
    return pauses


def _pause_marks(lines: Lines) -> Array:
    """Not the point in 4.5, nor the dash in "A-"."""
    is_dash = lines.tokens.among({"-"})
    marks: Array = is_dash | lines.tokens.values(lambda word: word[0] in words.PAUSES, bool)
    before, after = lines.characters[lines.starts[marks] - 1], lines.characters[lines.ends[marks]]
    in_number = np.strings.isalnum(before) & np.strings.isdigit(after)
    marks[marks.copy()] = np.where(is_dash[marks], (after == " ") | (after == "-"), ~in_number)
    return marks


def _openings(lines: Lines, pauses: Array, negates: Array) -> Array:
    """A phrase never starts after a word that denies or only supposes it."""
    tokens, is_word = lines.tokens, lines.is_word
    joins = tokens.among(words.JOINERS)
    # "And" may only join two words, and "so" only stress one.
    joins_clauses = tokens.among(words.CONTRASTS) | tokens.precedes(tokens.among(words.OWN_CLAUSE))
    clause = last_where(tokens.opens_sentence | tokens.follows(pauses) | (joins & joins_clauses))
    here = np.arange(len(clause))
    is_governed = count_in(is_word & (negates | tokens.among(words.SUPPOSING)), clause, here) > 0
    is_fresh = count_in(is_word & ~joins & ~tokens.among(words.FILLERS), clause, here) == 0
    return first_holding(
        [
            ~is_word | is_governed | tokens.among(words.CANNOT_OPEN),
            is_fresh & tokens.opens_sentence[clause],
            is_fresh,
            _follows_lead_in(lines),
        ],
        [_NO_CUT, Cut.SENTENCE, Cut.CLAUSE, Cut.WITHIN],
        _NO_CUT,
    )


def _follows_lead_in(lines: Lines) -> Array:
    """After "I", "it is" or "a", which a headline can do without."""
    tokens = lines.tokens
    among, is_adjective = tokens.among, tokens.tagged(ADJECTIVE)
    is_auxiliary = among(words.AUXILIARIES)
    is_subject = (lines.place == 1) & ~is_auxiliary
    may_follow = {
        words.SUBJECTS: ~is_auxiliary & ~among(words.LINKS),
        words.LINKS | {"and"}: tokens.tagged(ADJECTIVE, ADVERB) | among(words.ARTICLES),
        words.ARTICLES | words.POINTERS: is_adjective | among(words.STRESSES) | is_subject,
        words.HAVING: is_adjective,
    }
    follows: Array = np.any([tokens.follows(among(x)) & may for x, may in may_follow.items()], 0)
    return follows


def _closings(lines: Lines, pauses: Array, negates: Array, is_han: Array) -> Array:
    """The cut after each token."""
    tokens, rest = lines.tokens, np.arange(len(pauses)) + 1
    is_last = count_in(lines.is_word, rest, lines.line_end) == 0
    is_complete = tokens.tagged(NOUN, ADJECTIVE) | tokens.among(words.COMPLETING)
    is_denied = count_in(negates, rest, np.minimum(rest + NEGATION_REACH, lines.line_end)) > 0
    return first_holding(
        [
            ~lines.is_word | (tokens.among(words.CANNOT_END) & ~is_han),
            pauses & is_last,
            pauses,
            is_han | negates,
            tokens.precedes(tokens.among(words.ENDING_CLAUSE)),
            tokens.precedes(tokens.among(words.QUALIFIERS)) & is_complete & ~is_denied,
        ],
        [_NO_CUT, Cut.SENTENCE, Cut.CLAUSE, _NO_CUT, Cut.CLAUSE, Cut.WITHIN],
        _NO_CUT,
    )


def _limits(lines: Lines, firsts: Array) -> Array:
    """A phrase stops before a word too many, a bracket, a quotation mark or a full stop."""
    is_untidy = ~lines.is_word & ~lines.tokens.among(words.TIDY_MARKS)
    limits: Array = lines.line_end[firsts]
    for counts, most in ((lines.is_word, MAX_WORDS), (is_untidy, 0)):
        places = np.append(np.flatnonzero(counts), len(counts))
        limits = np.minimum(limits, places.take(edges_of(counts)[firsts] + most, mode="clip"))
    return limits
