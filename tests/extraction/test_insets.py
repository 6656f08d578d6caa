"""What writers set among their paragraphs, and what only looks like it."""

import pytest

from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, TITLE, URL, around, between, page, paragraphs

FIRMS = ["Halden Marine Civil Engineering", "Spanworks Piling and Dredging"]
SAID = "Thirty years I have tied up at that quay, and I will miss every plank."
FAQ = ["Will the slipway stay open?", "Yes, except for two weeks in October."]


def listed(item, tag="ul"):
    return f"<{tag}>{''.join(item.format(name, n) for n, name in enumerate(FIRMS))}</{tag}>"


@pytest.mark.parametrize(
    ("inset", "kept"),
    [
        (
            "<p>The bids can be read here:</p>" + listed('<li><a href="/{1}.pdf">{0}</a></li>'),
            ["The bids can be read here:", *FIRMS],
        ),
        (
            "<h3>The bidders</h3>" + listed('<li><a href="/firms/{1}">{0}</a>: £2m</li>'),
            ["The bidders", *(f"{name}: £2m" for name in FIRMS)],
        ),
        (
            "<p>The new office will offer:</p><ul><li>Email</li><li>Print</li></ul>",
            ["The new office will offer:", "Email", "Print"],
        ),
        (
            f'<ol><li>Close it.</li><li><a href="/a">{FIRMS[0]}</a></li><li>Open it.</li></ol>',
            ["Close it.", FIRMS[0], "Open it."],
        ),
        (
            '<div role="table"><div role="row"><span role="cell"><a href="/a">Halden Marine</a>'
            '</span><span role="cell">2.4</span></div></div>',
            ["Halden Marine", "2.4"],
        ),
        (
            '<table><tr><th>Part</th><th>Cost</th></tr><tr class="footer"><td>All</td><td>9</td>',
            ["Part", "Cost", "All", "9"],
        ),
        (
            '<div class="cd-timeline__date">March 2020</div><p>The boat was laid up.</p>',
            ["March 2020", "The boat was laid up."],
        ),
    ],
    ids=["files", "remarks", "labels", "a link amid items", "roles", "a table's foot", "dates"],
)
def test_lists_and_tables(inset, kept):
    assert between(inset + "</table>") == kept


@pytest.mark.parametrize(
    "inset",
    [
        "<h3>On the quay</h3>" + listed('<li><a href="/n/{1}">{0}</a> - 6.5.2024</li>'),
        "<p>Read more:</p>" + listed('<li><a href="/n/{1}">{0}</a></li>'),
        "<ul><li>Email</li><li>Print</li></ul>",
        f'<div class="click-to-tweet"><p class="c">{SAID}</p><button>Tweet</button></div>',
        f'<form><input type="checkbox"><label>{FAQ[0]}</label><div>Tick it.</div></form>',
    ],
)
def test_teasers_and_controls_of_the_same_shape(inset):
    assert between(inset) == []


def test_the_titles_in_a_list_of_teasers_are_no_items():
    teaser = '<li><a href="/2024/{0}/">Cranes come down on quay {0}</a></li><li>{1} {0}</li>'
    kept = between(f"<ul>{''.join(teaser.format(n, SAID) for n in range(4))}</ul>")
    assert not any("Cranes" in line for line in kept)


def test_a_link_that_ends_a_list_is_a_pointer():
    items = f'<li>{SAID}</li><li>Open it.</li><li><a href="/a">{FIRMS[0]} wins the job</a>'
    assert between(f"<ul>{items}</ul>") == [SAID, "Open it."]


@pytest.mark.parametrize(
    "fold",
    [
        '<div class="card"><div><button>{}</button></div>'
        '<div class="collapse"><div class="card-body">{}</div></div></div>',
        '<dl><dt><a href="#">{}</a></dt><dd style="display:none">{}</dd></dl>',
        '<div class="t"><input type="checkbox"><label for="t">{}</label><div>{}</div></div>',
        '<h3>{}</h3><div class="tab-pane" style="display:none"><p>{}</p></div>',
    ],
)
def test_folds_at_the_storys_end(fold):
    html = page(f'<div class="story-body">{paragraphs(TEXT)}{fold.format(*FAQ)}</div>')
    assert read_article(html, URL).body.split("\n") == [*TEXT, *FAQ]


def test_a_fold_whose_button_asks_nothing():
    button = '<button aria-expanded="false" aria-controls="a">The slipway</button>'
    assert between(f'<div class="i">{button}<div id="a" hidden>{FAQ[1]}</div></div>') == [
        "The slipway",
        FAQ[1],
    ]


@pytest.mark.parametrize(
    "first", ['<span class="big">T</span><p>{}</p>', '<p><span style="float:left">T</span> {}</p>']
)
def test_a_drop_cap_that_is_not_named_as_one(first):
    text = first.format(TEXT[0][1:]) + paragraphs(TEXT[1:])
    assert read_article(page(f"<div>{text}</div>"), URL).body.split("\n") == TEXT


def test_a_lead_that_follows_a_figure_is_not_its_caption():
    lead = "The boat is back on the water, and the two banks of the town are one place once more."
    figure = '<figure><img src="/2024/a.jpg"></figure>'
    rest = f'<div class="s">{lead}</div>'
    text = f'<div class="story-body">{paragraphs(TEXT)}</div>'
    assert read_article(page(figure + rest + text), URL).body.split("\n") == [lead, *TEXT]
    assert read_article(page(f"<div>{figure}{rest}</div>{text}"), URL).body.split("\n") == TEXT


def test_a_byline_and_a_counter_that_are_set_as_paragraphs():
    head = '<meta name="author" content="Ned Carrow">'
    html = page(paragraphs(["A column by Ned Carrow", *TEXT, "17302"]), head)
    assert read_article(html, URL).body.split("\n") == TEXT
    html = page(paragraphs(["Ned Carrow was there.", *TEXT]), head)
    assert read_article(html, URL).body.startswith("Ned Carrow was there.")


def test_a_last_paragraph_behind_a_button():
    text = f'{paragraphs(TEXT[:3])}<div id="more" hidden>{paragraphs(TEXT[3:])}</div>'
    assert read_article(page(f"<div>{text}</div>"), URL).body.split("\n") == TEXT


def test_a_post_that_the_site_has_drawn_itself():
    post = f'<div class="tweet"><div class="words">{SAID}</div><button>Like</button></div>'
    assert between(post) == [SAID]


@pytest.mark.parametrize("heading", ["Comments from residents", "Share of the cost", "Navigation"])
def test_a_section_whose_id_is_its_heading(heading):
    name = heading.lower().replace(" ", "-")
    section = f'<section id="{name}"><h2>{heading}</h2><p>{SAID}</p></section>'
    assert between(section) == [heading, SAID]


def test_a_section_of_comments_is_not_one():
    assert between(f'<section id="comments"><h2>Comments</h2><p>{SAID}</p></section>') == []


def test_a_live_blogs_first_entry_keeps_its_heading():
    entry = "<div><div><time>1{0}:00</time><h3>Crossing {0}</h3></div><div><p>{1}</p></div></div>"
    entries = "".join(entry.format(*it) for it in enumerate(TEXT))
    body = read_article(page(f'<div class="story-body">{entries}</div>'), URL).body
    assert body.startswith(f"Crossing 0\n{TEXT[0]}\nCrossing 1")


def test_a_lead_in_the_box_of_the_storys_facts():
    lead = "The ferry is back on the water, and the two banks of the town are one place once more."
    html = page(f'<div class="meta"><p>{lead}</p></div><div>{paragraphs(TEXT)}</div>')
    assert read_article(html, URL).body.split("\n") == [lead, *TEXT]
    bio = (
        "Ned Carrow has written about the coast for the Courier since he left the trawlers in May."
    )
    assert read_article(html.replace(lead, bio), URL).body.split("\n") == TEXT


def test_an_excerpt_of_the_first_paragraph_is_no_part_of_the_text():
    html = page(paragraphs([TEXT[0][:90] + "…", *TEXT]))
    assert read_article(html, URL).body.split("\n") == TEXT


def test_a_last_sentence_after_the_sites_notice():
    last = ["Follow the Courier on Twitter.", "The skipper said nothing."]
    assert read_article(page(paragraphs(TEXT + last)), URL).body.endswith(last[-1])


def test_a_number_to_ring_is_no_counter():
    assert read_article(page(paragraphs([*TEXT, "Ring:", "12328"])), URL).body.endswith("12328")


def test_an_appeal_with_a_link_under_it_is_not_the_storys_end():
    appeal = "Our journalism is free for all. Become a member for £3 a month to keep it so."
    box = f'<div class="x"><p>{appeal}</p><a href="/join">Join</a></div>'
    article = read_article(page(f'<div class="story-body">{paragraphs(TEXT)}</div>{box}'), URL)
    assert (article.body.split("\n"), article.partial) == (TEXT, None)


def test_unnamed_comments_under_a_story_of_one_paragraph():
    comments = "".join(f"<div><b>ned</b> 2 days ago<p>{text}</p></div>" for text in TEXT[1:])
    html = page(f"<p>{TEXT[0]}</p><div><h3>3 replies</h3>{comments}</div>")
    assert read_article(html, URL).body == TEXT[0]


@pytest.mark.parametrize(
    ("markup", "css"),
    [
        ("<u>{}</u>", "article p u{display:none}"),
        ('<span style="transform:scale(0)">{}</span>', ""),
        ('<span class="z">{}</span>', ".z{position:absolute;clip-path:inset(50%)}"),
        ('<small class="z">{}</small>', ".z{opacity:0;position:absolute}"),
        ('<span class="z">{}</span>', "dfn+.z{display:none}dfn:hover+.z{display:inline}"),
        ('<span class="invisible absolute group-hover:visible">{}</span>', ""),
        ("<span popover>{}</span>", ""),
        ('<i class="material-icons">{}</i>', ""),
    ],
)
def test_words_that_no_reader_sees(markup, css):
    inset = f"<p>The old boat has new <dfn>piles</dfn>{markup.format('stolen')} under it.</p>"
    assert between(inset, f"<style>{css}</style>") == ["The old boat has new piles under it."]


@pytest.mark.parametrize(
    "css", ["nav u{display:none}", "@media print{u{display:none}}", "u{opacity:0}", "u{color:red}"]
)
def test_a_tag_that_is_hidden_elsewhere_or_for_a_while(css):
    inset = "<p>The old boat has <u>new</u> piles under it.</p>"
    assert between(inset, f"<style>{css}</style>") == ["The old boat has new piles under it."]


def test_a_word_that_is_a_button_stays_in_its_sentence():
    word = '<button popovertarget="a">piles</button><span popover id="a">Posts</span>'
    assert between(f"<p>The quay has new {word} under it.</p>") == [
        "The quay has new piles under it."
    ]


@pytest.mark.parametrize(
    "sign",
    [
        '<a class="permalink" href="#c">link</a>',
        '<a href="#c">⚓\ufe0e</a>',
        '<span class="mw-editsection">[edit]</span>',
    ],
)
def test_signs_in_a_subheading(sign):
    assert between(f'<h2 id="c">Crews lose an hour{sign}</h2>') == ["Crews lose an hour"]


def test_a_footnotes_way_back():
    assert between('<ol><li>It sank in 1901. <a href="#r1">↩︎</a></li></ol>') == ["It sank in 1901."]


@pytest.mark.parametrize(
    ("number", "text"),
    [
        ('10<span class="superscript">7</span>', "10⁷"),
        (
            '<span class="katex"><span class="katex-mathml"><math><msup><mn>10</mn><mn>7</mn>'
            "</msup><annotation>10^7</annotation></math></span>"
            '<span class="katex-html">10<span>7</span></span></span>',
            "10^7",
        ),
    ],
)
def test_exponents_without_their_element(number, text):
    assert between(f"<p>The load is {number} newtons.</p>") == [f"The load is {text} newtons."]


@pytest.mark.parametrize(
    ("shown", "title"),
    [
        ("Harbour ferry weighs 10<sup>7</sup> grams", "Harbour ferry weighs 10⁷ grams"),
        (f'{TITLE}<span class="icon-paid">+</span>', TITLE),
        ("<ruby>港<rtc><rt>みなと</rt></rtc></ruby>の岸壁を直します", "港の岸壁を直します"),
    ],
)
def test_a_title_is_as_it_is_drawn(shown, title):
    html = page(paragraphs(TEXT), title=title).replace(f"<h1>{title}", f"<h1>{shown}")
    assert read_article(html, URL).title == title


@pytest.mark.parametrize(
    ("inset", "html"),
    [
        ('<p style="text-decoration:line-through">It sails in May.</p>', "<s>It sails in May.</s>"),
        ('<p>It sails in <span class="line-through">May</span> June.</p>', "<s>May</s>"),
        ("<ol><li>Close it.</li><li></li><li>Open it.</li></ol>", "</li><li></li><li>"),
        ('<pre><span class="ln">1</span>Tide\n<span class="ln">2</span>6</pre>', "Tide<br>6</pre>"),
        ('<code style="white-space:pre">Tide\n  06:10</code>', "<pre>Tide<br>  06:10</pre>"),
    ],
)
def test_markup_that_changes_the_meaning(inset, html):
    assert html in around(inset).body_html


def test_a_standfirst_that_is_set_as_an_aside():
    lead = "The boat is back on the water, and the two banks of the town are one place once more."
    html = page(f'<aside class="standfirst">{lead}</aside><div>{paragraphs(TEXT)}</div>')
    assert read_article(html, URL).body.split("\n") == [lead, *TEXT]
