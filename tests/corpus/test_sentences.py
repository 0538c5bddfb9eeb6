import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmill.corpus.sentences import split_document

PROSE = [
    "Ada Lovelace was born in London on 10 December 1815, the only child of Lord Byron.",
    "She worked with Charles Babbage on the Analytical Engine, which Dr. Menabrea had described.",
    "Her notes on it were printed in 1843.",
    "They hold what is often called the first program, a method for the Bernoulli Numbers.",
]
CHINESE = [
    "东方航空今天宣布将与上海航空合并。",
    "工商银行昨天与东亚银行达成协议。",
    "腾讯与阿里在竞争！",
]


def sentences(text, is_prose=True):
    return [it.text for it in split_document(text, "en") if it.is_prose == is_prose]


@pytest.mark.parametrize("width", [40, 55, 72, 80, 120, 10_000])
@pytest.mark.parametrize("indent", ["", "   "])
def test_wrapping_changes_nothing(width, indent):
    body = textwrap.fill(
        " ".join(PROSE * 3), width, initial_indent=indent, subsequent_indent=indent
    )
    assert sentences(f"Early life\n\n{body}\n\nWorks\n") == PROSE * 3


@pytest.mark.parametrize("lines", [PROSE, CHINESE])
def test_one_sentence_a_line(lines):
    assert sentences("\n".join(lines)) == lines


def test_lines_without_full_stops_stay_apart():
    lines = [
        "Acme buys Bolt",
        "Bolt opens an office in Ulm after a long search",
        "Ada joins Acme now",
    ]
    assert sentences("\n".join(lines)) == lines


@pytest.mark.parametrize("width", [12, 20, 1000])
def test_chinese_gains_no_spaces(width):
    text = "".join(CHINESE * 2)
    assert sentences("\n".join(text[at : at + width] for at in range(0, len(text), width))) == (
        CHINESE * 2
    )


def test_cyrillic_initials_end_no_sentence():
    text = ["А. С. Пушкин родился в г. Москве.", "Он умер в Петербурге."]
    assert sentences(" ".join(text)) == text


def test_tables_headings_and_captions_are_set_aside():
    others = ["Born      London, England", "| Ada | London |", "Early life", "Portrait of Ada"]
    text = "\n".join([*others, *textwrap.wrap(" ".join(PROSE), 70)])
    assert (sentences(text), sentences(text, False)) == (
        PROSE,
        [" ".join(it.split()) for it in others],
    )


def test_list_items_lose_their_bullets_but_a_wrapped_number_stays():
    text = (
        "The committee met in the great hall of the old town on June\n"
        "12. It gave out these honours to the people of the town:\n"
        "  * In 1999, Ada was named Person of the Century by a popular\n"
        "    London magazine.\n"
        "  2. Babbage was given a medal.\n"
    )
    found = sentences(text)
    assert "on June 12." in found[0]
    assert found[-2:] == [
        "In 1999, Ada was named Person of the Century by a popular London magazine.",
        "Babbage was given a medal.",
    ]


def test_stray_spaces_are_removed():
    assert sentences('Ada ( born 1815 ) wrote the " Notes" ,  twice .') == [
        'Ada (born 1815) wrote the "Notes", twice.'
    ]


@given(st.text('aB .\n\t*1|中。"(', max_size=120))
def test_no_letter_is_lost_or_moved_into_an_empty_sentence(text):
    kept, others = sentences(text), sentences(text, False)
    assert all(piece and "\n" not in piece for piece in kept)
    assert sorted(filter(str.isalpha, "".join(kept + others))) == sorted(filter(str.isalpha, text))


@pytest.mark.parametrize("bullet", ["•\t", "-\t", "1.\t", "\uf0b7\t", "●\u00a0", "*    "])
def test_a_tab_after_a_bullet_makes_no_table(bullet):
    assert sentences("\n".join(bullet + line for line in PROSE)) == PROSE


@given(st.text('aB .\n\r\t*1|中。"(\N{SOFT HYPHEN}', max_size=120))
def test_offsets_rise_and_hold_each_sentences_letters(text):
    done = 0
    for start, end, piece, _ in split_document(text, "en"):
        assert done <= start < end
        assert list(filter(str.isalpha, text[start:end])) == list(filter(str.isalpha, piece))
        done = end
