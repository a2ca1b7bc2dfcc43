import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.masking import MASK, mask, mask_column

PERSONAL = [
    ("Write to {}. Thanks", "pat.o'neil+shop@mail.example.co.uk"),
    ("({})", "ZOË@EXAMPLE.COM"),
    ("Write to {} please", "pat[at]example[dot]com"),
    ("我的邮箱是{}，请回复", "pat88@example.com"),
    ("Nobody answers {}, ever", "(202) 555-0147"),
    ("Nobody answers {}.", "555-010-4477"),
    ("Nobody answers {}.", "1-800-555-0199"),
    ("Nobody answers {}.", "202.555.0147"),
    ("Nobody answers {}.", "2025550147"),
    ("Nobody answers {}.", "202 555 0147"),
    ("Try {} 24 hours a day", "+1 555 010 4477"),
    ("Try {}.", "+44 (0)20 7946 0958"),
    ("Try {}.", "+447700900123"),
    ("Try {}.", "07700 900123"),
    ("Essayez le {}.", "06 39 98 12 34"),
    ("Unter {} meldet sich niemand", "030 23125042"),
    ("Call me on {} about it", "555-0147"),
    ("Tel. {}", "600 123 456"),
    ("About my order, call {}", "5550147"),
    ("骑手{}不接", "13800138000"),
    ("骑手{}不接", "138-0013-8000"),
    ("骑手{}不接", "１３８００１３８０００"),
    ("客服电话：{}", "400-820-8820"),
    ("They charged {} twice", "4111 1111 1111 1111"),
    ("They charged {} 12/26 twice", "5555-5555-5555-4444"),
    ("They charged {} twice", "4111111111111111"),
    ("They charged {} twice", "4111 1111 1111 1111 123"),
    ("They charged {} twice", "3782 822463 10005"),
    ("Write to {} please", "pat @ gmail.com"),
    ("Write to {} please", "pat at gmail dot com"),
    ("请回复 {}", "张三@qq.com"),
    ("My order never came, {}", "202 555 0147"),
    ("In case you need me {}", "2025550147"),
    ("Ruf an {}", "030/23125042"),
    ("Call {}", "202/555-0147"),
    ("Call {}", "(202) 555 - 0147"),
    ("Mi número es {}", "600 123 456"),
    ("加vx{}", "13800138000"),
    ("wa.me/{}", "447700900123"),
    ("They charged {} twice", "4111  1111  1111  1111"),
    ("They charged {}.12/25", "4111 1111 1111 1111"),
    ("Refund to {} NOW", "DE89 3704 0044 0532 0130 00"),
    ("Refund to {} NOW", "BE68 5390 0754 7034"),
]
HARMLESS = [
    "Order 112-4455667-8899001 came on 2024-03-14 at 10:30",
    "Order #2025550147 never came",
    "I called on 14.03.2024 and on 03-15-2024 10 times",
    "ISBN 0399157565, or 978-0-399-15756-1",
    "The phone ran from 2019-2023 at 1920x1080 and cost 1 000 000",
    "The phone lasts 1500-2000 cycles",
    "Version 10.0.19045.3803 on 192.168.100.200",
    "Seats 12 14 15 17 were $1234567.89",
    "Great @ home, and +1 to @shop for 4.5/5",
    "It is cheaper at amazon.com, and sizes 28 30 32 34 36 fit",
    "The phone has 1920 1080 pixels",
    "My order number is 2025550147",
    "1234 5678 9012 3456 is no card",
    "They gave me 112340099912 and hung up",
    "See https://example.com/dp/0399157565",
]


@pytest.mark.parametrize(("sentence", "secret"), PERSONAL)
def test_personal_data_is_masked_and_nothing_around_it(sentence, secret):
    column = pa.chunked_array([[None, sentence.format(secret)], ["Fine"]])
    assert mask_column(column).to_pylist() == [None, sentence.format(MASK * len(secret)), "Fine"]


@pytest.mark.parametrize("text", HARMLESS)
def test_other_numbers_stay(text):
    assert mask(text) == text


@given(st.lists(st.sampled_from([*"0123456789 -.+()@a好٣", "call ", ".com", "555", "0147"])))
def test_masking_moves_no_character_and_the_quick_test_misses_nothing(pieces):
    text = "".join(pieces)
    masked = mask(text)
    assert all(new in (old, MASK) for old, new in zip(text, masked, strict=True))
    assert mask_column(pa.chunked_array([[text]])).to_pylist() == [masked]
