from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from factmill.mentions.mention import GENERAL_TYPES, Tag
from factmill.mentions.new_entities import with_new_entities

WORDS = st.sampled_from(["Mira", "Oss", "A.", "_", "x_", "__y", "(", "'s", "-", "the", "Ltd", "北"])
NAMES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
GAPS = st.sampled_from([" ", " or ", ", also known as ", " (Danish: ", " is a ", ".\n"])


@given(st.lists(st.tuples(NAMES, st.sampled_from(GENERAL_TYPES), GAPS), max_size=6))
def test_any_tags_give_mentions_in_order_inside_them(pieces):
    text, tags = "", []
    for name, kind, gap in pieces:
        tags.append(Tag(len(text), len(text + name), kind))
        text += name + gap
    mentions = with_new_entities(text, [], tags, [], str.islower)
    assert all(one.end <= other.start for one, other in pairwise(mentions))
    for mention in mentions:
        assert mention.entity.startswith("new:")
        assert any(tag.start <= mention.start < mention.end <= tag.end for tag in tags)
