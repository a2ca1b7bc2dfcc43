"""What the words of a column's name mean, so that `ReviewHeader` needs no entry of its own."""

import re
import unicodedata
from enum import Flag, auto
from functools import lru_cache

from crowdvoice.core.language import has_han


class Meaning(Flag):
    REVIEW = auto()
    TEXT = auto()
    PART = auto()
    TITLE = auto()
    RATING = auto()
    SCORE = auto()
    RECOMMENDS = auto()
    VOTES = auto()
    VERIFIED = auto()
    DATE = auto()
    POSTED = auto()
    CHANGED = auto()
    ITEM = auto()
    PLACE = auto()
    PERSON = auto()
    NAME = auto()
    ID = auto()
    COUNT = auto()
    # These rule a column out: it is someone's answer, a figure of many reviews, or another fact.
    REPLY = auto()
    DERIVED = auto()
    DETAIL = auto()
    FORUM = auto()
    # A word that adds nothing, and one that is not known.
    FILLER = auto()
    OTHER = auto()


_WORDS = {
    Meaning.REVIEW: """review comment feedback opinion verbatim remark testimonial tweet post
    message avis commentaire bewertung rezension kommentar resena comentario recensione
    commento avaliacao beoordeling recensie отзыв отзыва комментарий yorum opinia レビュー
    コメント 口コミ 리뷰 댓글 评论 评价 点评 評論 評價""",
    Meaning.TEXT: """text body content texte texto testo tekst inhalt contenu contenido текст
    本文 내용 内容 內容 正文 文本""",
    Meaning.PART: """pros cons pro con positive negative liked disliked like dislike advantage
    disadvantage strength weakness good bad best worst love hate improve improvement suggestion
    advice vorteile nachteile avantage inconvenient ventaja desventaja contra достоинства
    недостатки плюсы минусы 优点 缺点 満足 不満 最满意 不满意 장점 단점""",
    Meaning.TITLE: """title headline header heading summary subject titel uberschrift titre
    titulo titolo tytul baslik заголовок タイトル 제목 标题 標題""",
    Meaning.RATING: """rating rate rated star nps csat sterne bewertung note etoile estrella
    puntuacion calificacion valoracion valutazione voto stelle nota estrela avaliacao sterren
    puan оценка рейтинг 評価 星 평점 별점 评分 評分 星级 打分""",
    Meaning.SCORE: "score satisfaction 分数 得分",
    Meaning.RECOMMENDS: """recommend recommended recommendation voted recommande empfehlung
    empfohlen recomienda recomendado consigliato рекомендую おすすめ 추천 推荐""",
    Meaning.VOTES: """helpful helpfulness useful vote upvote ups like thumb hilfreich utile
    util 点赞 有用""",
    Meaning.VERIFIED: "verified",
    Meaning.DATE: """date time timestamp datetime day utc epoch millis unix datum fecha tarih
    дата 日付 日時 날짜 日期 时间 時間""",
    Meaning.POSTED: """created creation create submit submitted submission posted published
    publish publication recorded written reviewed added erstellt 发布 发表 提交 创建 投稿 작성""",
    Meaning.CHANGED: """updated update modified edited start started end ended completed last
    response""",
    Meaning.ITEM: """item product app application package game book movie film video album
    hotel restaurant business place listing property course drug company firm airline asin sku
    produkt artikel produit producto prodotto produto urun товар товара продукт 商品 产品 產品
    製品 应用 游戏 酒店 电影 餐厅 상품 제품""",
    Meaning.PLACE: "brand store shop branch model venue bank 品牌 店铺 门店",
    Meaning.PERSON: """author reviewer user customer guest client buyer commenter respondent
    requester member autor auteur autore verfasser benutzer kunde kunden usuario cliente
    utilisateur musteri автор пользователь 投稿者 작성자 用户 买家""",
    Meaning.NAME: """name nickname nick handle slug nom nombre nome naam adi название имя 名称 名 명
    昵称""",
    Meaning.ID: "id uuid guid key code sku asin 编号",
    Meaning.COUNT: "count num number total up 数",
    Meaning.REPLY: """reply replies replied developer owner seller vendor merchant manager host
    admin antwort reponse respuesta risposta resposta ответ 返信 답변 回复""",
    Meaning.DERIVED: """average avg mean aggregate max min histogram distribution predicted
    sentiment translated translation cleaned processed tokens 平均""",
    Meaning.DETAIL: """version build birth joined join since stay stayed visit visited flown
    travel trip purchase purchased order ordered shipped delivery delivered release released
    scraped scrape crawled crawl collected extracted exported fetched ingested loaded
    experience checkin checkout description bio about address location country city route tags
    url link image photo price size color colour type class category plan status priority
    severity difficulty quantity age nights cluster topic page rank index funny down not
    unhelpful 版本 购买 入住 地址 颜色""",
    Meaning.FORUM: "subreddit upvote ups karma permalink gilded controversiality utc",
    Meaning.FILLER: """attributes snippet top level data node fields properties value label im
    the of my your our and at on is by de du la del der des overall original display full raw
    main info en cn given net promoter would 的""",
}
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+")
_UNNAMED = re.compile(r"(column |Unnamed: )?\d+")


def _folded(word: str) -> str:
    lower = word.lower().replace("ı", "i")
    bare = (x for x in unicodedata.normalize("NFKD", lower) if not "\u0300" <= x <= "\u036f")
    return unicodedata.normalize("NFC", "".join(bare))


def _lexicon() -> dict[str, Meaning]:
    lexicon: dict[str, Meaning] = {}
    for meaning, listed in _WORDS.items():
        for word in map(_folded, listed.split()):
            lexicon[word] = lexicon.get(word, Meaning(0)) | meaning
    return lexicon


_LEXICON = _lexicon()
# The "s" is a plural's, or joins a German compound.
_KNOWN = re.compile(f"({'|'.join(sorted(_LEXICON, key=len, reverse=True))})s?")


def words_of(name: str) -> list[str]:
    """Split at case, digits and punctuation, and so at the dots of a nested name too."""
    return [word.lower() for word in _WORD.findall(unicodedata.normalize("NFKC", name))]


def is_unnamed(column: str) -> bool:
    return _UNNAMED.fullmatch(column) is not None


@lru_cache(maxsize=4096)
def meanings_of(name: str) -> tuple[Meaning, ...]:
    """For each word, all that it may mean. A compound such as "produktname" counts as its parts."""
    found: list[Meaning] = []
    for word in map(_folded, words_of(name)):
        rest = _KNOWN.sub("", word)
        # Chinese has no spaces, so there a known word may stand among others.
        if not rest or has_han(word):
            found += (_LEXICON[part] for part in _KNOWN.findall(word))
        found += [Meaning.OTHER] * bool(rest)
    return tuple(found)


def says(name: str, wanted: Meaning) -> bool:
    """Whether any of its words may mean any of these."""
    return any(each & wanted for each in meanings_of(name))


def says_only(name: str, wanted: Meaning, beside: Meaning = Meaning.FILLER) -> bool:
    """Whether it says what is wanted, and its other words at most whose review that is of."""
    allowed = wanted | beside | Meaning.FILLER | Meaning.REVIEW
    return says(name, wanted) and all(each & allowed for each in meanings_of(name))
