import pytest

from project_support import codes, declare, refusal


def test_what_is_not_a_broken_link_between_outputs(folder):
    text = (
        "[a](tin/post.md#top) [b](./oak) [c](<tin/a b.md>) [d](tin/a%20b.md) [e](https://x.test/a.md)\n"
        "[f](#top) [title](url) [g]({path}.md) [h](../README.md) [i](src/main.py) `[j](gone.md)`\n"
        "```\n[k](gone.md)\n```\n"
    )
    declare(folder, {"agent.mds": text, "ops/a b.mds": "[up](../agent.md)"}).mdsc("build")


@pytest.mark.parametrize(
    "text", ["![x](./gone.png)", "[x][r]\n\n[r]: gone.md", "<tag>\n[x](gone.md)\n</tag>"]
)
def test_a_broken_link_fails(folder, text):
    assert codes(declare(folder, {"agent.mds": text})) == ["link-broken"]
    declare(folder, {"agent.mds": text}, links=False).mdsc("build")


def test_an_encoded_hash_is_part_of_the_name(folder):
    declare(folder, {"agent.mds": "[x](./tin/c%23.md#top)", "ops/c#.mds": "C"}).mdsc("build")
    assert codes(declare(folder, {"agent.mds": "[x](tin/f%23.md)"})) == ["link-broken"]


def test_wording(folder, snapshot):
    assert refusal(declare(folder, {"agent.mds": "See [posting](tin/posts.md).\n"})) == snapshot
