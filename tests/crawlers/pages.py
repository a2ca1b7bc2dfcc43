"""Small pages in the structure of the real sites."""

import json
from html import escape

ASIN = "B0TESTBOOK"
ROBOT_CHECK = '<form action="/errors/validateCaptcha"><input id="captchacharacters"></form>'
CONTINUE_SHOPPING = '<form action="/errors/validateCaptcha"><button>Go on</button></form>'
SIGN_IN = '<form name="signIn" action="/ax/claim"><input name="email"></form>'


def amazon_review(
    review_id="R1",
    body="The binding held.",
    *,
    title="Sturdy",
    stars=4,
    date="Reviewed in Canada on March 5, 2024",
    more="",
):
    return f"""
    <li data-hook="review" id="{review_id}">
      <span class="a-profile-name">reader-{review_id}</span>
      <a data-hook="review-title">
        <i data-hook="review-star-rating" class="a-icon a-star-{stars}">
          <span class="a-icon-alt">{stars}.0 out of 5 stars</span></i>
        <span>{title}</span>
      </a>
      <span data-hook="review-date">{date}</span>
      <span data-hook="review-body">{body}</span>{more}
    </li>"""


def amazon_reviews(numbers):
    return "".join(amazon_review(f"R{number}", f"Opinion {number}.") for number in numbers)


def amazon_product(reviews="", asin=ASIN):
    return f"""
    <a href="/ap/signin">Sign in</a>
    <span id="productTitle"> Tide Tables </span><input id="ASIN" value="{asin}">
    <ul><li class="a-last"><a href="javascript:void(0);">Next</a></li></ul>
    <div id="reviewsMedley">{reviews}</div>"""


def amazon_list(reviews, next_href=None, *, written=None, pager=True):
    count = f"9,876 total ratings, {written} with reviews" if written is not None else ""
    last = (
        f'<li class="a-last"><a href="{escape(next_href)}">Next</a></li>'
        if next_href
        else '<li class="a-disabled a-last">Next</li>'
    )
    return f"""
    <a data-hook="product-link" href="/Tide-Tables/dp/{ASIN}/ref=x">Tide Tables</a>
    <span data-hook="review-title">A featured snippet</span>
    <div data-hook="cr-filter-info-review-rating-count">{count}</div>
    <div id="cm_cr-review_list">{reviews}</div>
    <ul id="cm_cr-pagination_bar">{last if pager else ""}</ul>"""


def skytrax_review(
    review_id=1,
    body="Left on time.",
    *,
    rating=8,
    date="2024-03-05",
    title='"Punctual"',
    country="(Norway)",
    rows=(),
):
    value = "na" if rating is None else f'<span itemprop="ratingValue">{rating}</span>/10'
    return f"""
    <article itemprop="review" class="list-item review-{review_id}">
      <meta itemprop="datePublished" content="{date}">
      <div class="rating-10">{value}</div>
      <h2 class="text_header">{title}</h2>
      <h3><span><a>28 reviews</a></span><span itemprop="name">flyer</span> {country}</h3>
      <div itemprop="reviewBody">{body}</div>
      <table class="review-ratings">{"".join(_skytrax_row(*row) for row in rows)}</table>
    </article>"""


def _skytrax_row(label, value):
    cell = f'<td class="review-value">{value}</td>'
    if isinstance(value, int):
        stars = (f'<span class="star{" fill" * (n <= value)}">{n}</span>' for n in range(1, 6))
        cell = f"<td>{''.join(stars)}</td>"
    return f'<tr><td class="review-rating-header x">{label}</td>{cell}</tr>'


def skytrax_reviews(numbers):
    return "".join(skytrax_review(number, f"Flight {number}.") for number in numbers)


def skytrax_page(reviews, next_href=None, *, count=0, shown=""):
    arrow = f'<a href="{escape(next_href)}">&gt;&gt;</a>' if next_href else ""
    return f"""
    <h1 itemprop="name">Fjord Air</h1><span itemprop="reviewCount">{count}</span>
    <div class="rating-10"><span itemprop="ratingValue">2</span></div>
    <table class="review-ratings">{_skytrax_row("Food", 1)}</table>
    {reviews}
    <article class="comp_reviews-pagination">
      {arrow}<div class="pagination-total">{shown}</div>
    </article>"""


def skytrax_index(*hrefs):
    links = "".join(f'<li><a href="{href}">An entry</a></li>' for href in hrefs)
    return f'<div class="a_z_col_group"><ul class="items">{links}</ul></div>'


def netease_comment(number):
    return {
        "commentId": number,
        "content": f"第{number}遍",
        "time": 1_700_000_000_000 + number * 1000,
        "likedCount": 2,
        "user": {"userId": 7, "nickname": "listener"},
    }


def netease_page(numbers, *, more=False, hot=(), **fields):
    comments = [netease_comment(number) for number in numbers]
    pinned = [netease_comment(number) for number in hot]
    return json.dumps(
        {"code": 200, "comments": comments, "hotComments": pinned, "more": more, **fields}
    )
