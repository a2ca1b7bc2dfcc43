"""The usual whole names of columns, in English and Chinese. They come before any inference."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Names that mean the review itself. A file with two of them is ambiguous.
_TEXT = """text reviewtext reviewbody reviewcontent review body content comment commenttext
    commentbody commentcontent reviewcomment reviewdescription customerreview userreview reviewstext
    评论 评论内容 评价内容 评论文本 评论正文 正文 内容 文本 评语 点评内容 短评 用户评论"""

# For each field, the keys of its usual column names, the likeliest first.
_NAMES = {
    "text": f"""{_TEXT} comments reviews feedback feedbacktext message answer answertext response
    description 评价 点评 留言 反馈""",
    "title": """reviewtitle reviewstitle reviewheadline reviewsummary title headline summary subject
    评论标题 评价标题 标题 摘要""",
    "rating": """rating reviewrating reviewsrating starrating overallrating reviewerrating
    userrating stars star overall reviewscore overallscore score ratings ratingvalue rate
    评分 星级 打分 评价星级 评论星级 用户评分 分数 得分""",
    "rating_max": "ratingmax maxrating bestrating ratingscale outof 满分",
    "label": "label sentiment polarity feedback 标签 情感 情感倾向 评价类型 评价",
    "grade": "grade 等级",
    "recommended": """recommended recommend recommends isrecommended wouldrecommend recommendedind
    reviewsdorecommend 是否推荐 推荐""",
    "posted_at": """postedat unixreviewtime reviewdate reviewsdate reviewtime date dateposted
    posteddate postedon posted datepublished publishedat publisheddate published reviewedat
    reviewedon dateofreview createdat createddate created timestamp datetime time at locationanddate
    评论时间 评论日期 评价时间 评价日期 发布时间 发表时间 发布日期 日期 时间""",
    "review_id": "reviewid reviewsid commentid id 评论id 评价id 评论编号 编号",
    "item_id": """itemid productid asin asins sku businessid listingid appid bookid hotelid workid
    clothingid movieid 商品id 产品id 商品编号 产品编号 作品id""",
    "item_name": """itemname productname producttitle product item bookname booktitle book
    businessname hotelname hotel restaurant appname airlinename airline
    商品名称 产品名称 商品名 商品 产品 书名 作品名称 作品""",
    "domain": "domain category productcategory cat 领域 类别 分类 品类 类目 商品类别",
    "author": """authorid reviewerid userid customerid memberid profileid worker workerid 用户id
    reviewer reviewername username reviewsusername reviewauthor author authorname user customer
    customername profilename nickname usernickname screenname displayname postedby reviewedby
    writtenby submittedby createdby guest guestname passenger client buyer commenter respondent
    用户 用户名 用户昵称 昵称 评论者 评论人 评价人 买家 买家昵称 会员名 作者 name 姓名""",
    "verified": """verified verifiedpurchase isverified verifiedbuyer verifiedcustomer verifiedowner
    已验证 是否验证 已购买""",
    "helpful_votes": """helpfulvotes helpfulvote helpfulcount helpful reviewhelpfulness
    helpfulnessnumerator reviewsnumhelpful votes vote likes likecount thumbsupcount useful
    点赞数 有用数 点赞 有用""",
    "language": "language lang 语言",
    "url": "url reviewurl reviewlink link permalink 链接 网址",
    "source": "source 来源",
}
TEXT_NAMES = _TEXT.split()
FIELD_NAMES = {field: names.split() for field, names in _NAMES.items()}
# No field of a review: they describe its item.
WORK_NAMES = {
    "singer": ["singer", "singerid", "singername", "performer", "artist", "歌手", "演唱者"],
    "song": ["song", "songid", "songname", "songtitle", "track", "歌曲", "歌名", "歌曲名"],
}
KNOWN_KEYS = {name for names in (FIELD_NAMES | WORK_NAMES).values() for name in names}

REMARK = re.compile(r"(?<=.)[(\[].*[)\]]|(?<=.)(out\W*of\W*|/\s*)\d+\s*$")


def key(name: str) -> str:
    """A column name without case, spacing, punctuation or a remark such as "(1-5)"."""
    plain = unicodedata.normalize("NFKC", name).casefold().strip()
    # A NUL stays: a name full of them was decoded wrongly, and must match nothing.
    return re.sub(r"[^\w\0]|_", "", REMARK.sub("", plain))


def candidates(field: str, columns: Iterable[str]) -> list[str]:
    """The columns whose names suit the field, the likeliest first."""
    names = FIELD_NAMES[field]
    suited = [column for column in columns if key(column) in names]
    return sorted(suited, key=lambda column: names.index(key(column)))


def names_text(cells: Iterable[str], mapped: Sequence[str]) -> bool:
    """Whether one of the cells is the whole name of a text column, or one that was `mapped`."""
    names = [key(x) for name in mapped for x in (name, *name.split(","))] or FIELD_NAMES["text"]
    return any(key(cell) in names for cell in cells)


def column_names(header: Iterable[str]) -> list[str]:
    """The header's cells as distinct names. A repeat is numbered as a remark, so keeps its key."""
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").split()) or f"column {position}"
        names.append(f"{name} ({position})" if name in names else name)
    return names
