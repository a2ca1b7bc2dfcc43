"""The closed classes of words that the rules for clauses, phrases and negation look for."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STRONG_CONTRASTS = _words("but however 但 但是 不过 可是")
_WEAK_CONTRASTS = _words("although though except 只是")
CONTRASTS = STRONG_CONTRASTS | _WEAK_CONTRASTS | {"yet"}
CONTRASTS_OPENING_A_CLAUSE = STRONG_CONTRASTS | _WEAK_CONTRASTS | {"whereas"}
# After one of these, a clause only supposes or reports what follows.
SUPPOSING = _words(
    """if unless wish wished hope hoped hoping thought expected expect expecting supposed supposedly
    should would could might may i'd wanted want wants need needed needs looking claims claimed
    claim says said advertised far less than instead whether lack lacks lacking stopped quit
    如果 要是 希望 以为 本以为 据说 听说 本来 原以为"""
)
JOINERS = CONTRASTS | _words(
    "and because so since plus also which 而且 所以 因为 另外 还有 而 并且 然后 结果 就是"
)
FILLERS = _words("overall anyway otherwise then 我 个人 觉得 感觉 认为 总的来说 总之 其实")
SUBJECTS = _words("i we it they")
POINTERS = _words("this these")
STRESSES = _words("very really")
HAVING = _words("has have with")
COMPLETING = _words("it well perfectly")
LINKS = _words("is are was were it's its they're that's i'm am")
ARTICLES = _words("a an the")
AUXILIARIES = _words(
    """is are was were am be been being has have had do does did will would can could should may
    might must get got"""
)
QUALIFIERS = _words(
    """for with at in on from that when while as after until especially without during compared
    even where who"""
)
CANNOT_END = (
    JOINERS | ARTICLES | LINKS | AUXILIARIES | QUALIFIERS | SUPPOSING
    | _words("i we they he she my your our their his of to by or very really such i've just how")
)  # fmt: skip
CANNOT_OPEN = JOINERS | _words("or of nor than who etc s t")
ENDING_CLAUSE = JOINERS - {"so", "also"}
TIDY_MARKS = frozenset(",、-/&$%+'")
PAUSES = frozenset(",;:.!?()[]。、~…—–•*")
OWN_CLAUSE = _words("i we it they the this it's i'm")
