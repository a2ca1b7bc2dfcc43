"""Tells a person's name from one that a site gives to everybody who chose none."""

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.row_hashes import join_columns, words_hashes

_BRAND = "amazon|kindle|google|apple|etsy|ebay|walmart|yelp|tripadvisor|booking|shopify|facebook"
_NOBODY = (
    "customer|user|buyer|guest|shopper|reviewer|purchaser|member|visitor|travell?er|passenger"
    "|client[ei]?|kunde|kundin|klant|kund|klient|gast|nutzer|usu[aá]rio|utilisateur|utente"
    "|acheteur|comprador|покупатель|пользователь|гость|müşterisi"
)
_FILLER = (
    rf"(?:a|an|ein|un|um|de|do|da|di|d|verified|valued|former|deleted|unknown|anonymous|{_BRAND})"
)
# In lower case, with a space for each run of punctuation, so that "-" is the empty name.
PLACEHOLDER = (
    rf"^(?:(?:{_FILLER} )*(?:{_NOBODY})(?: {_FILLER})*|anon|an[oó]nim[oa]?|anonym(?:e|ous)?"
    r"|anoniem|аноним|unknown|deleted|removed|hidden|private|(?:name )?withheld|redacted|no ?name"
    r"|not (?:given|provided|available|specified)|n ?a|none|null|undefined|placeholder|0|"
    r"|匿名.{0,3}|佚名|游客|(?:亚马逊|京东|淘宝|天猫|微信|美团|点评)?(?:用户|客户|买家|会员|网友)|已注销"
    # Any shop's.
    r"|(?:\S+ ){0,2}\S*(?:customer|shopper)|(?:\S+ ){1,2}(?:user|buyer|reviewer|member)"
    r"|\S+ (?:用户|客户)|verified purchase|unnamed|consumer|anonimowy|購入者(?:さん)?"
    r"|amazon ?カスタマー|匿名希望|익명)$"
)
# A stored id cannot be turned back into its name, so the migration tries these.
_COMMON = (
    "Amazon Customer|Kindle Customer|Amazon Kunde|Client d'Amazon|Cliente Amazon|Cliente de Amazon"
    "|A Google user|A Customer|Customer|Verified Buyer|Guest|User|Anonymous|Anon|Anonym|Unknown"
    "|[deleted]|N/A|-|匿名|匿名用户|亚马逊客户|亚马逊买家"
)
COMMON_PLACEHOLDERS = [
    spelling
    for name in _COMMON.split("|")
    for spelling in dict.fromkeys([name, name.lower(), name.upper(), name.title()])
]
# Few people write more about one item. A name that does is a placeholder that is not listed above.
MOST_REVIEWS_AN_ITEM = 2


def is_placeholder(names: pa.ChunkedArray) -> pa.ChunkedArray:
    """Also a name that the site starred out, as in "j***n", which many people share."""
    distinct = pc.unique(names)
    plain = pc.replace_substring_regex(pc.utf8_lower(distinct), r"[^\pL\pN\p{So}]+", " ")
    is_listed = pc.match_substring_regex(pc.utf8_trim_whitespace(plain), PLACEHOLDER)
    is_starred = pc.match_substring_regex(distinct, r"^[^*]{0,2}\*{2,}[^*]{0,2}$")
    return pc.is_in(names, distinct.filter(pc.or_(is_listed, is_starred)))


def is_shared(rows: pa.Table, most: int = MOST_REVIEWS_AN_ITEM) -> pa.ChunkedArray:
    """For each row, whether its author has more than `most` different reviews of some item."""
    signed = pa.table(
        {"author": rows["author_id"], "item": join_columns([rows["domain"], rows["item_id"]])}
    ).append_column("words", words_hashes(rows))
    counts = (
        signed.drop_null().group_by(["author", "item"]).aggregate([("words", "count_distinct")])
    )
    shared = counts["author"].filter(pc.greater(counts["words_count_distinct"], most))
    return pc.is_in(rows["author_id"], shared.combine_chunks())
