from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.messages import Checkpoint
from crowdvoice.crawlers.pagination import Paginator
from crowdvoice.crawlers.parsers.page import Page, Review

PAGE_SIZE = 3


def review(number):
    day = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(number)
    return Review(str(number), "test", "test", "item", None, "text", posted_at=day)


def walk_through(numbers, checkpoint=None, max_pages=99, pages_before_fault=99):
    """Walk a listing of reviews with these numbers. Returns those passed on, and the ending."""
    walk, read = Paginator("/0", checkpoint, max_pages), []
    while walk.ended is None:
        start = int(walk.url[1:])
        if start // PAGE_SIZE >= pages_before_fault:
            walk.fail(Ending.HTTP_ERROR, "down")
            break
        end = start + PAGE_SIZE
        page = Page(
            reviews=[review(number) for number in numbers[start:end]],
            next_url=f"/{end}" if end < len(numbers) else None,
            newest_first=True,
        )
        read += [int(each.review_id) for each in walk.read(page).reviews]
    return read, walk.ended


DAYS = st.tuples(
    st.integers(0, 12),  # reviews posted
    st.sets(st.integers(0, 60), max_size=4),  # reviews deleted
    st.sampled_from([1, 2, 3, 99]),  # max_pages
    st.sampled_from([0, 1, 2, 99]),  # pages before a fault
)


@given(st.lists(DAYS, max_size=8))
def test_after_any_history_one_full_crawl_leaves_no_gap(days):
    listed, stored, checkpoint, posted = [], set(), None, 0
    for new, deleted, max_pages, pages_before_fault in [*days, (0, set(), 99, 99)]:
        listed = [*range(posted + new, posted, -1), *(n for n in listed if n not in deleted)]
        posted += new
        read, ended = walk_through(listed, checkpoint, max_pages, pages_before_fault)
        assert len(read) == len(set(read))
        stored.update(read)
        checkpoint = ended.checkpoint or checkpoint
    assert stored >= set(listed)
    read, ended = walk_through(listed, checkpoint)
    assert len(read) <= PAGE_SIZE and not ended.ending.failed


def test_a_list_that_is_not_in_the_order_asked_for_is_read_to_its_end():
    read, ended = walk_through([1, 3, 2, 9], Checkpoint(review_ids=["1", "2", "3"]))
    assert (read, ended.ending) == ([1, 3, 2, 9], "finished")


def test_a_review_pushed_onto_the_next_page_is_passed_on_once():
    read, ended = walk_through([5, 4, 3, 3, 2, 1])
    assert (read, ended.ending) == ([5, 4, 3, 2, 1], "finished")


def test_catching_up_under_a_page_limit_says_what_is_still_unread():
    numbers = list(range(20, 0, -1))
    _, limited = walk_through(numbers, max_pages=2)
    _, again = walk_through(numbers, limited.checkpoint, max_pages=2)
    assert again.ending == "caught up" and "raise max_pages" in again.detail


def test_a_list_that_the_site_cut_short_makes_no_checkpoint():
    walk = Paginator("/0", None, 9)
    walk.read(Page(reviews=[review(1)], newest_first=True, total=500))
    assert (walk.ended.ending, walk.ended.checkpoint) == ("page limit", None)


def test_a_sites_control_codes_do_not_reach_the_terminal():
    walk = Paginator("/a\x1b[2Jb", None, 1)
    walk.fail(Ending.HTTP_ERROR, "one\nline")
    assert walk.ended.detail.isprintable()
