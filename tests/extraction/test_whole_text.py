"""Every word of the story is kept, as a reader sees it."""

import pytest
import turbohtml

from newscrawler.core.safe_html import sanitised
from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, TITLE, URL, around, between, page, paragraphs

BODY = f'<div class="story-body">{paragraphs(TEXT)}</div>'
MORE = "Tickets bought before the closure will be honoured until the end of the year at both quays."


def lines(main, head=""):
    return read_article(page(main, head), URL).body.split("\n")


@pytest.mark.parametrize(
    "lead",
    [
        '<p class="standfirst">{}</p>',
        '<div class="teaser-text"><p>{}</p></div>',
        '<div class="k1"><b>{}</b></div>',
        "<h2>{}</h2>",
        "<header><p>{}</p></header>",
        '<p>{}</p><figure><img src="/a.jpg"><figcaption>The quay.</figcaption></figure>',
        '<div class="intro">{}</div><div class="share"><a href="/s">Share</a></div>',
    ],
)
def test_the_lead(lead):
    assert lines(lead.format(MORE) + BODY) == [MORE, *TEXT]


@pytest.mark.parametrize("short", ["<div>{}</div>", "{}", "<span>{}</span>", "<center>{}</center>"])
def test_a_short_first_and_last_paragraph(short):
    first, last = "She is back.", "Nobody was late."
    text = short.format(first) + paragraphs(TEXT) + short.format(last)
    assert lines(f'<div class="story-body">{text}</div>') == [first, *TEXT, last]


@pytest.mark.parametrize(
    "rest",
    [
        "<p>{}</p>",
        "<div>{}</div>",
        '<div class="ad">Advertisement</div><section class="k2"><p>{}</p></section>',
        '<figure><img src="/a.jpg"><figcaption>The quay.</figcaption></figure><div><p>{}</p></div>',
        '<div class="newsletter"><p>Our best, weekly.</p><input></div><div><p>{}</p></div>',
        '<aside><a href="/b">Bridge tolls will rise in June</a></aside><div><p>{}</p></div>',
        '<div class="widget text"><div><p>{}</p></div></div>',
        '<div class="article-bottom"><p>{}</p></div>',
        '<div class="closing">{}</div>',
    ],
)
def test_a_last_paragraph_outside_the_box_of_the_others(rest):
    assert lines(BODY + rest.format(MORE)) == [*TEXT, MORE]


@pytest.mark.parametrize(
    "rest",
    [
        f'<div class="author-box"><p>{MORE}</p></div>',
        f'<div><img src="/ann.jpg"><p>{MORE}</p></div>',
        f"<h3>Comments</h3><div><p>{MORE}</p></div>",
        "<p>We rely on you to keep this paper open to all, and every pound helps us to do so.</p>",
    ],
)
def test_what_follows_the_story_is_not_its_last_paragraph(rest):
    assert lines(BODY + rest) == TEXT


def test_short_paragraphs_on_either_side_of_the_box():
    first, last = "It took only two nights.", "The trial starts in May."
    assert lines(f"<p>{first}</p>{BODY}<p>{last}</p>") == [first, *TEXT, last]


def test_a_live_report_whose_headings_link_to_themselves():
    updates = [(f"Update number {n} of the day", text) for n, text in enumerate(TEXT)]
    item = '<article><h3><a href="#u">{}</a></h3><p>{}</p></article>'
    found = lines("".join(item.format(*update) for update in updates))
    assert found == [line for update in updates for line in update]


def test_sibling_blocks_of_different_makes():
    blocks = f"""<section class="a"><div>{paragraphs(TEXT[:1])}</div></section>
        <div class="b"><div class="rich-text">{paragraphs(TEXT[1:3])}</div></div>
        <div class="c"><h2>Trade</h2><ul><li>Bakers</li><li>Chandlers</li></ul>
        <p>{TEXT[3]}</p></div>"""
    assert lines(blocks) == [*TEXT[:3], "Trade", "Bakers", "Chandlers", TEXT[3]]


YARDS = ["Halden Marine", "Rook and Daughters", "Pellow Boats"]


def items(base, tag="ul"):
    rows = "".join(f'<li><a href="{base}/{n}">{name}</a></li>' for n, name in enumerate(YARDS))
    return f"<{tag}>{rows}</{tag}>"


@pytest.mark.parametrize(
    ("intro", "links"),
    [
        ("Three yards bid for the work:", items("/firms")),
        ("Three other yards also bid for the work:", items("/firms").replace("li>", "p>")[4:-5]),
        ("Three yards bid for the work.", items("https://yards.example", "ol")),
        ("Three yards bid for the work:", f"<div>{items('https://yards.example')}</div>"),
    ],
)
def test_a_list_of_links_that_the_story_introduces(intro, links):
    assert between(f"<p>{intro}</p>{links}") == [intro, *YARDS]


def test_a_list_of_links_to_more_reading_is_left_out():
    assert between(f"<p>Read our other stories on the harbour:</p>{items('/news')}") == []


@pytest.mark.parametrize("wrapper", ["{}", "<figure>{}</figure>", '<div class="widget">{}</div>'])
def test_a_table_of_links(wrapper):
    rows = "".join(f'<tr><td><a href="/f/{n}">{x}</a><td>{n}' for n, x in enumerate(YARDS))
    found = between(wrapper.format(f"<table><tr><th>Yard<th>Bids{rows}</table>"))
    assert found == ["Yard", "Bids", YARDS[0], "0", YARDS[1], "1", YARDS[2], "2"]


@pytest.mark.parametrize(
    "sentence",
    [
        '<a href="/a">The boat failed its inspection in the winter of that year</a>.',
        '<a href="/a">The boat failed its inspection in the winter of that year.</a>',
        'It <a href="/a">failed its inspection in the winter of that year and was laid up</a>.',
        '<a href="/a">渡轮去年冬天未能通过检验</a>，<a href="/b">随后停航整修</a>。',
    ],
)
def test_a_sentence_that_is_mostly_links(sentence):
    assert between(f"<p>{sentence}</p>") == [turbohtml.parse(sentence).text]


@pytest.mark.parametrize(
    "heading",
    [
        "<header><h3>Evenings</h3></header>",
        '<h2>Evenings <a href="#evenings">#</a></h2>',
        '<h2><a href="#evenings">Evenings</a></h2>',
        '<h2><a href="{URL}#evenings">Evenings</a></h2>',
        '<h2 class="widget-title">Evenings</h2>',
        '<div class="section-banner"><h2>Evenings</h2></div>',
        '<h2 class="comments-heading">Evenings</h2>',
    ],
)
def test_subheadings(heading):
    assert between(heading.format(URL=URL)) == ["Evenings"]


@pytest.mark.parametrize(
    "post",
    [
        '<div class="social-embed"><blockquote><p>{}</p></blockquote></div>',
        '<div class="social"><blockquote class="mastodon-post"><p>{}</p></blockquote></div>',
        '<figure class="share-card"><blockquote class="bluesky-embed">{}</blockquote></figure>',
        '<blockquote class="instagram-media"><p><a href="https://i.example/p">{}</a></blockquote>',
        '<div class="embed"><blockquote><p>{}</p></blockquote><iframe src="/x"></iframe></div>',
    ],
)
def test_an_embedded_post(post):
    said = "Welcome home, old girl, we have missed you"
    assert between(post.format(said)) == [said]


@pytest.mark.parametrize(
    "item",
    [
        "<details><summary>{}</summary><p>{}</p></details>",
        '<div><button aria-expanded="false">{}</button><div style="display:none">{}</div></div>',
        '<div class="faq"><div role="button">{}</div><div class="hidden"><p>{}</p></div></div>',
        '<dl><dt><button>{}</button></dt><dd hidden="until-found">{}</dd></dl>',
        '<div class="accordion"><div class="card"><h5><button class="btn">{}</button></h5>'
        '<div class="collapse"><p>{}</p></div></div></div>',
        '<div class="accordion"><input type="checkbox"><label>{}</label><div><p>{}</p></div></div>',
        '<div class="toggle"><h4>{}</h4><div style="display: none"><p>{}</p></div></div>',
    ],
)
def test_an_accordion(item):
    pairs = [("Are dogs allowed?", "Yes."), ("Is there a bar?", "Only on Fridays and Saturdays.")]
    assert between("".join(item.format(*pair) for pair in pairs)) == [*pairs[0], *pairs[1]]


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_a_shadow_root_with_slots(mode):
    main = f"""<story-text><template shadowrootmode="{mode}"><p>{TEXT[0]}</p><slot></slot>
        <slot name="end"><p>No ending was given.</p></slot></template>
        <p slot="end">{TEXT[3]}</p>{paragraphs(TEXT[1:3])}</story-text>
        <template><p>{MORE}</p></template>"""
    assert lines(main) == TEXT


@pytest.mark.parametrize(
    "opening",
    [
        '<p><span class="dropcap">T</span>\n{}</p>',
        "<div>T</div><p>{}</p>",
        '<div><div style="float: left">T</div>{}</div>',
        '<p><img class="initial" src="/t.png" alt="T">{}</p>',
        '<p><span aria-hidden="true">T</span><span class="sr-only">T</span>{}</p>',
    ],
)
def test_a_drop_cap(opening):
    assert lines(f"<div>{opening.format(TEXT[0][1:])}{paragraphs(TEXT[1:])}</div>") == TEXT


SHEET = """<style>/* help */ .a1, .term > .a2 { color: red; display:none }
    .term:hover .a2 { display: block } .a3{position:absolute;left:-9999px}
    #a4, .a5 span { visibility: hidden }
    @media print { .b1 { display: none } }
    .b2 { display: none } @media (min-width: 40em) { .b2 { display: inline } }
    .menu .b3 { display: none }</style>"""


@pytest.mark.parametrize(
    "unseen",
    [
        '<span style="font-size: 0px">{}</span>',
        '<i style="opacity:0">{}</i>',
        '<span style="display:inline-block;width:0;height:0;overflow:hidden">{}</span>',
        '<span style="position:fixed;top:-5000px">{}</span>',
        '<font style="color: transparent">{}</font>',
        '<span class="tooltip-text">{}</span>',
        '<span role="tooltip">{}</span>',
        '<div class="k" hidden>{}</div>',
        '<span class="a1">{}</span>',
        '<span class="term"><em class="a2">{}</em></span>',
        '<span class="a3">{}</span>',
        '<span id="a4">{}</span>',
        '<span class="a5"><span>{}</span></span>',
        '<span class="popup" aria-hidden="true">{}</span>',
        '<span style="color:#fff; background:#fff">{}</span>',
    ],
)
def test_unseen_text_does_not_break_into_a_sentence(unseen):
    text = f"<div>The old boat{unseen.format('Copied from the Courier')} is sound.</div>"
    assert between(text, SHEET) == ["The old boat is sound."]


@pytest.mark.parametrize(
    ("paragraph", "is_seen"),
    [
        ("<p>The very old boat is sound again.{}</p>", False),
        ("<p>The very old boat is sound again, says the {}</p>", True),
        ('<p style="background:navy">The very old boat is sound again.{}</p>', True),
    ],
)
def test_white_words_after_a_paragraph_are_a_watermark(paragraph, is_seen):
    (line,) = between(paragraph.format('<font color="#FFFFFF">Courier</font>'))
    assert ("Courier" in line) == is_seen


def test_a_style_sheet_hides_a_scrap_but_no_whole_paragraph():
    assert between('<p class="a1">Copied from the Courier, qx7.</p>', SHEET) == []
    assert between(f'<p class="a1">{MORE} {MORE}</p>', SHEET) == [f"{MORE} {MORE}"]


@pytest.mark.parametrize(
    "seen",
    [
        *(f'<span class="{name}">boat</span>' for name in ("b1", "b2", "b3")),
        '<span style="font-size:0.9em;opacity:0.8">boat</span>',
        '<span style="font-size:0"><span style="font-size:16px">boat</span></span>',
        '<button aria-describedby="n1">boat</button>',
    ],
)
def test_text_that_only_seems_hidden(seen):
    assert between(f"<p>The very old {seen} is sound.</p>", SHEET) == [
        "The very old boat is sound."
    ]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("10<sup>7</sup>", "10⁷"),
        ("10<sup><span>−</span><span>3</span></sup> m<sup>2</sup>", "10⁻³ m²"),
        ("2<sup>0.5</sup>", "2^0.5"),
        ("2<sup>k</sup>", "2^k"),
        ('10<span style="vertical-align: super">7</span>', "10⁷"),
        ("<math><msup><mn>10</mn><mrow><mo>-</mo><mn>7</mn></mrow></msup></math>", "10^-7"),
        ("101<sub>2</sub>", "101₂"),
        ("21<sup>st</sup> CO<sub>2</sub>", "21st CO2"),
    ],
)
def test_raised_and_lowered_figures(written, read):
    assert between(f"<p>It comes to {written} in all.</p>") == [f"It comes to {read} in all."]


@pytest.mark.parametrize(
    "pre",
    [
        "<pre>North\n  07:10\n\nSouth &lt;\n</pre>",
        '<div style="white-space: pre">North\n  07:10\n\nSouth &lt;</div>',
        "<pre><code><b>North</b><br>&nbsp; 07:10<br><br>South &lt;</code></pre>",
        '<pre><button>Copy</button><div>North</div><div><i class="lineno">2</i>  07:10</div>'
        '<div><br></div><div class="comment">South &lt;</div></pre>',
        '<figure class="highlight"><table><tr><td class="gutter"><pre>1<br>2<br>3<br>4</pre>'
        '<td class="code"><pre>North<br>  07:10<br><br>South &lt;</pre></table></figure>',
    ],
)
def test_preformatted_lines(pre):
    assert between(pre) == ["North", "  07:10", "South <"]
    blocks = around(pre).body_html.split("\n")
    assert "<pre>North<br>  07:10<br><br>South &lt;</pre>" in blocks[2]
    assert len(blocks) == 5


@pytest.mark.parametrize(
    "copy", [paragraphs([" ".join(TEXT[:2]), " ".join(TEXT[2:])]), " ".join(TEXT)]
)
@pytest.mark.parametrize("first", [True, False])
def test_a_second_copy_with_other_paragraphs_stands_once(copy, first):
    both = [f"<div>{copy}</div>", f"<div>{paragraphs(TEXT)}</div>"][:: 1 if first else -1]
    assert " ".join(lines(f'<div class="story-body">{"".join(both)}</div>')) == " ".join(TEXT)


def test_figures_stay_under_their_headings_also_in_the_monitor():
    html = around(
        """<table><tr><td rowspan=2></td><th colspan="2" onclick="x()">Fare</th><td></td></tr>
        <tr><th>Single<th colspan="x">Return<th>Notes</tr><tr><td>Dog<td> <td>2<td></table>
        <ol start="4" reversed><li>Ropes<li value="9">Flares</ol>
        <p>It sails at <strike>six</strike> <del>seven</del>
        <span style="text-decoration: line-through">eight</span> nine.</p>"""
    ).body_html
    for markup in (html, sanitised(html)):
        tree = turbohtml.parse(markup)
        cells = [[(x.text, dict(x.attrs)) for x in row] for row in tree.select("tr")]
        assert cells == [
            [("", {"rowspan": "2"}), ("Fare", {"colspan": "2"}), ("", {})],
            [("Single", {}), ("Return", {}), ("Notes", {})],
            [("Dog", {}), ("", {}), ("2", {}), ("", {})],
        ]
        assert tree.select_one("ol[start='4'][reversed] li[value='9']").text == "Flares"
        assert [x.text for x in tree.select("s, del")] == ["six", "seven", "eight"]


@pytest.mark.parametrize(
    "name", ['id="component_1ad269"', 'class="record-Zl4adYBaWo"', 'class="sc-fdAdShY"']
)
def test_a_generated_name_means_nothing(name):
    short = "The old boat will be sold."
    assert between(f"<div {name}><p>{short}</p></div>") == [short]
    assert between(f'<div class="top-ad1"><p>{short}</p></div>') == []


def test_text_that_stands_beside_a_picture_is_no_caption():
    long = [f"{text} {MORE} {text[::-1].capitalize()}." for text in TEXT]
    first = " ".join([*TEXT, MORE, *TEXT[::-1]])
    beside = f'<div class="lightbox"><img src="/a.jpg"><div>{paragraphs(long)}</div></div>'
    assert lines(f'<div class="story-body"><div><p>{first}</p></div>{beside}</div>') == [
        first,
        *long,
    ]


def test_a_recipes_card_is_no_panel():
    steps = ["Two cups of flour", "One egg"]
    card = "".join(f"<li>{step}</li>" for step in steps)
    assert between(f'<div class="recipe-card"><ul>{card}</ul></div>') == steps


def test_a_story_that_is_a_list_of_pictures_with_long_captions():
    said = [f"Reason {number} is this. {TEXT[number % 4]} {MORE}" for number in range(20)]
    figure = '<figure><img src="/{}.jpg"><div class="figure-footer"><p>{}</p></div></figure>'
    found = lines(f"<p>{MORE}</p>" + "".join(figure.format(*each) for each in enumerate(said)))
    assert found == [MORE, *said]


def test_the_links_of_pictures_make_no_list_of_an_undated_story():
    figure = '<figure><img src="/{0}.jpg"><div><a href="/{0}.jpg">Full size</a></div></figure>'
    text = "".join(f"<p>{text}</p>{figure.format(at)}" for at, text in enumerate(TEXT))
    assert read_article(page(f"<div>{text}</div>", dated=False), URL).body.split("\n") == TEXT


def test_slides_that_wait_for_their_turn():
    slide = '<div class="slide {}"><h2>Stop {}</h2>{}</div>'
    said = [[f"At stop {at}: {text}" for text in TEXT[:2]] for at in range(5)]
    slides = [slide.format("hidden" * bool(at), at, paragraphs(x)) for at, x in enumerate(said)]
    found = lines(f"<div>{''.join(slides)}</div>")
    assert found == [line for at, texts in enumerate(said) for line in (f"Stop {at}", *texts)]


def test_a_paragraph_that_opens_with_a_credit():
    told = "【供稿/图书馆】新馆位于城东，设有阅览座位八百个，今日起向全市读者免费开放。"
    assert between(f"<p>{told}</p><p>【供稿/图书馆】</p>") == [told]


def test_code_in_a_box_with_a_toolbar():
    assert between('<div class="code-toolbar"><pre>ferry --help</pre></div>') == ["ferry --help"]


def test_a_lead_that_is_named_a_teaser():
    head = f"<h1>{TITLE}</h1><p>6 May 2024</p>"
    lead = f'<div class="teaser-text"><p>{MORE}</p></div>'
    html = f"<title>{TITLE}</title><div>{head}</div><div><div><div>{lead}</div></div></div>"
    assert read_article(f"{html}<div>{BODY}</div>", URL).body.split("\n") == [MORE, *TEXT]


def test_paragraphs_beside_a_video_that_are_set_as_the_rest():
    beside = f'<div class="video-text"><div class="words"><p>{MORE}</p></div></div>'
    rest = f'<section><div class="words">{paragraphs(TEXT)}</div></section>'
    assert lines(f"<div>{beside}{rest}</div>") == [MORE, *TEXT]


def test_the_items_of_a_list_go_on_past_the_box_of_its_opening():
    item = '<div class="item"><p class="copy">{}</p></div>'
    said = [f"Number {at} is this. {MORE}" for at in range(6)]
    early = "".join(map(item.format, said[:2]))
    first = f'<div class="entry-content"><div>{paragraphs(TEXT)}</div>{early}</div>'
    late = "".join(f"<div><h2>Next</h2>{item.format(text)}</div>" for text in said[2:])
    rest = f"<section>{late}</section>"
    assert [x for x in lines(f"<div>{first}{rest}</div>") if x != "Next"] == [*TEXT, *said]


@pytest.mark.parametrize(
    ("inset", "kept"),
    [
        (
            '<div class="faq"><div class="box"><h4>And dogs?</h4><p>On deck.</p></div></div>',
            ["And dogs?", "On deck."],
        ),
        (
            "<div><ol><li>Buy a ticket at the quay.<li>Wait behind the line."
            "<li>Board by the ramp.</ol><input></div>",
            ["Buy a ticket at the quay.", "Wait behind the line.", "Board by the ramp."],
        ),
        (
            '<div class="box"><h3>In short</h3><ul><li>Cheap<li>Slow</ul></div>' * 3,
            ["In short", "Cheap", "Slow"] * 3,
        ),
    ],
)
def test_answers_steps_and_summaries_are_no_panels(inset, kept):
    assert between(inset) == kept


def test_a_lists_last_item_does_not_announce_the_links_after_it():
    shops = "".join(f'<li><a href="/shop/{at}">Tickets from shop {at}</a>' for at in range(2))
    assert between(f"<ul><li><p>Quick</p><li><p>Windy</p></ul><ul>{shops}</ul>") == [
        "Quick",
        "Windy",
    ]


def test_an_event_to_register_for_is_no_appeal():
    event = "A tour of the engine room starts at noon. Register for it at {}."
    link = '<a href="https://quay.example">the quay</a>'
    assert between(f"<p>{event.format(link)}</p>") == [event.format("the quay")]


def test_a_closing_answer_may_speak_to_the_reader():
    answer = f"We suggest that you take the first boat of the day. {MORE} {TEXT[0][::-1]}."
    long = [f"{text} {at}." for at in range(4) for text in TEXT]
    faq = f'<section><h3>Which boat is best?</h3><p class="answer">{answer}</p></section>'
    assert lines(f'<div class="story-body">{paragraphs(long)}{faq}</div>')[-1] == answer


def test_an_embed_of_another_story_of_the_site_is_left_out():
    link = '<a href="/2024/04/cranes/">Cranes come down at last on the north quay</a>'
    assert between(f'<blockquote class="wp-embedded-content"><p>{link}</p></blockquote>') == []


def test_a_table_of_data_that_is_named_for_where_its_caption_goes():
    rows = "<tr><th>Quay<th>Sailings<tr><td>North<td>Twelve"
    table = f'<table class="table caption-top">{rows}</table>'
    assert between(table) == ["Quay", "Sailings", "North", "Twelve"]


def test_one_paragraph_in_a_wrapper_that_is_named_for_its_sidebar():
    links = '<a href="/a">Home</a> <a href="/b">Archive</a> <a href="/c">Friends</a>'
    html = f"""<title>{TITLE}</title><h1>{TITLE}</h1><time>6 May 2024</time>
        <div class="sidebar-left"><aside>{links}</aside><main><p>{MORE}</p></main></div>"""
    assert read_article(html, URL).body == MORE


@pytest.mark.parametrize(
    "note",
    [
        '<div class="admonition seealso"><p>Tickets</p><p>{}</p></div>',
        '<div class="callout callout-note"><div>Tickets</div><div><p>{}</p></div></div>',
        '<aside role="note"><p>Tickets</p><p>{}</p></aside>',
        '<aside class="box box--tip"><p>Tickets</p><p>{}</p></aside>',
    ],
)
def test_a_note_between_paragraphs(note):
    assert between(note.format(MORE)) == ["Tickets", MORE]


def test_a_note_of_the_site_is_left_out():
    note = "<p>Stay in touch</p><p>Sign up for our newsletter, which comes out every Friday.</p>"
    assert between(f'<div class="note">{note}</div>') == []


@pytest.mark.parametrize("tag", ["aside", "footer"])
def test_footnotes(tag):
    notes = f'<{tag} class="footnotes"><p>Before tax and dues.</p></{tag}>'
    found = lines(f'<div class="story-body">{paragraphs(TEXT)}{notes}</div>')
    assert found == [*TEXT, "Before tax and dues."]


@pytest.mark.parametrize(
    "quotation",
    [
        "<figure><blockquote><p>{}</p></blockquote><figcaption>Ann Reed</figcaption></figure>",
        "<blockquote><p>{}</p><footer>Ann Reed</footer></blockquote>",
    ],
)
def test_the_speaker_stays_or_goes_with_the_quotation(quotation):
    assert between(quotation.format(MORE)) == [MORE, "Ann Reed"]
    assert between(quotation.format(TEXT[2][:54])) == []


def test_cells_that_are_named_for_their_columns():
    table = """<table><tr><th class="date">Day</th><th>Master</th><th>Remark</th></tr>
        <tr><td class="date">1 April</td><td class="author">Reed</td><td class="comment">Fog</td>
        </tr></table>"""
    assert between(table) == ["Day", "Master", "Remark", "1 April", "Reed", "Fog"]


def test_the_dates_of_a_timeline():
    timeline = f'<ul><li><span class="date">May 2018</span><p>{MORE}</p></li></ul>'
    assert between(timeline) == ["May 2018", MORE]


@pytest.mark.parametrize("name", ["block-media-text", "columns", "steps"])
def test_a_paragraph_beside_a_picture(name):
    row = f'<div class="{name}"><div><img src="/a.jpg"></div><div><p>{MORE}</p></div></div>'
    assert between(row) == [MORE]


def test_a_section_beside_a_picture():
    texts = [MORE, "Season passes will be extended by the length of the closure."]
    row = f'<div class="image-text"><img src="/a.jpg"><h3>Tickets</h3>{paragraphs(texts)}</div>'
    assert between(row) == ["Tickets", *texts]


@pytest.mark.parametrize(
    ("heading", "href", "is_kept"),
    [
        ("References", "https://port.test/minutes", True),
        ("References", "/2024/04/minutes", False),
        ("Related stories", "https://port.test/minutes", False),
    ],
)
def test_a_closing_list_of_references(heading, href, is_kept):
    work = "Minutes of the harbour board for March"
    cited = f'<h2>{heading}</h2><ol><li><a href="{href}">{work}</a></li></ol>'
    found = lines(f'<div class="story-body">{paragraphs(TEXT)}{cited}</div>')
    assert found == TEXT + [heading, work] * is_kept


def test_a_longer_story_that_the_page_appends_is_not_taken():
    other = [f"Curators opened crate {n} on Friday, and found a lost canvas." * 2 for n in range(9)]
    stories = "".join(
        f"<article><h1>{title}</h1><div>{paragraphs(texts)}</div></article>"
        for title, texts in ((TITLE, TEXT[:2]), ("Museum finds a lost painting", other))
    )
    article = read_article(f"<title>{TITLE}</title><main>{stories}</main>", URL)
    assert article.body.split("\n") == TEXT[:2]


@pytest.mark.parametrize(
    "line",
    [
        "Post Views: 1,204",
        "(Visited 412 times, 1 visits today)",
        "Was this article helpful?",
        "Нашли ошибку? Выделите текст и нажмите Ctrl+Enter.",
    ],
)
def test_counters_and_requests_for_feedback_are_left_out(line):
    assert lines(f'<div class="story-body">{paragraphs([*TEXT, line])}</div>') == TEXT


@pytest.mark.parametrize(
    ("inset", "kept"),
    [
        (
            '<div class="card"><div><h4>Can dogs come?</h4><button><svg/></button></div>'
            f"<div><p>{MORE}</p></div></div>",
            ["Can dogs come?", MORE],
        ),
        (f'<div class="callout"><div>💡</div><div>{MORE}</div></div>', ["💡", MORE]),
        (
            '<header><a href="#7"><time>16.00</time></a><h2>The first boat is in</h2></header>',
            ["The first boat is in"],
        ),
        (
            '<p>The wait is <span class="katex"><span class="katex-mathml"><math><mi>t</mi></math>'
            '</span><span class="katex-html" aria-hidden="true"><span>t</span></span></span>'
            " minutes.</p>",
            ["The wait is t minutes."],
        ),
    ],
    ids=["a fold with an arrow", "a callout with a sign", "a timed heading", "a formula"],
)
def test_what_editors_set_between_paragraphs(inset, kept):
    assert between(inset) == kept


def test_a_short_last_section_that_is_set_like_the_first():
    section = '<div class="a"><div class="b"><div class="c">{}</div></div></div>'.format
    main = section(paragraphs(TEXT)) + "<hr>" + section("<p>So we wait.</p><pre>late = 1</pre>")
    assert lines(main) == [*TEXT, "So we wait.", "late = 1"]


def test_a_credit_is_no_datum_where_one_cell_holds_the_story():
    assert lines(f"<table><tr><td>{paragraphs(TEXT)}(责任编辑：李华)</td></tr></table>") == TEXT


def test_a_subheading_over_a_products_links():
    links = (
        '<div><div><a href="/p">Oilskin Mark Two</a></div><div><a href="/b">Buy it</a></div></div>'
    )
    start = f"<p>{MORE}</p><h2>One</h2><p>{TEXT[0]}</p><h2>Two</h2><p>{TEXT[1]}</p>"
    text = f'<div class="story-body">{start}<h2>{{}}</h2>{links}{paragraphs(TEXT[2:])}</div>'
    assert "The driest coat" in lines(text.format("The driest coat"))
    assert "Related stories" not in lines(text.format("Related stories"))


def test_a_subheading_with_a_widgets_name_over_a_short_paragraph():
    inset = f'<h2 class="widget-title">Tickets</h2><p>They still count.</p><p>{MORE}</p>'
    assert between(inset) == ["Tickets", "They still count.", MORE]


def test_a_note_on_commissions_is_no_lead():
    note = "We earn a commission when you buy something through one of the links in this story."
    assert lines(f'<p class="intro">{note}</p>{BODY}') == TEXT


def test_a_subheading_whose_permalink_stands_beside_it():
    link = '<a href="#fares"><span class="sr-only">Link to the section “Fares”</span></a>'
    assert between(f'<div class="head"><h2 id="fares">Fares</h2>{link}</div>') == ["Fares"]


def test_an_escaped_anchor_is_no_name_for_an_advert():
    assert between('<h2><span id="%E6%AD%A3%E6%96%87">正文</span></h2>') == ["正文"]


@pytest.mark.parametrize(
    "foot",
    [
        '<ul><li>← Previous<br><a href="/blog/frost/">Frost</a></li></ul>',
        '<div><div>This post is licensed under <a href="https://creativecommons.org/licenses/by/4.0/">'
        "CC BY 4.0</a> by the person who wrote it.</div></div>",
    ],
)
def test_the_way_to_the_next_post_and_the_licence_are_not_the_story(foot):
    assert read_article(page(paragraphs(TEXT) + foot), URL).body.split("\n") == TEXT


def told(before="", after=""):
    """What is kept around the story's paragraphs."""
    lines = read_article(page(f"<div>{before}{paragraphs(TEXT)}{after}</div>"), URL).body
    return [line for line in lines.split("\n") if line not in TEXT]


def test_a_writer_may_open_with_a_heading_of_the_first_rank():
    assert told(before="<h1>Background</h1>") == ["Background"]
    assert told(before="<h1>Harbour ferry returns</h1>") == []


@pytest.mark.parametrize("last", ["<pre>{}</pre>", "<blockquote>{}</blockquote>", "<p>{}</p>"])
def test_a_short_last_block_does_not_go_with_links_that_have_their_own_label(last):
    tags = '<div><div>Tags:</div><ul><li><a href="/tags/ferries">Harbour ferries</a></ul></div>'
    assert told(after=last.format("make ferry") + tags) == ["make ferry"]


def test_some_references_have_short_names():
    item = '<li><a href="https://tides.example/{0}">{0}</a></li>'
    names = ["Tide tables for the coming year", "Port office"]
    assert told(after=f"<h2>Links</h2><ul>{''.join(map(item.format, names))}</ul>")[1:] == names
    assert told(after=f"<h2>Links</h2><ul>{item.format('Chirp') * 2}</ul>") == []


def test_a_short_last_block_does_not_go_with_a_bare_row_of_tags():
    tags = '<ul><li><a href="/tags/ferries/">Ferries</a><li><a href="/tags/tides/">Tides</a></ul>'
    assert told(after=f"<pre>make ferry</pre>{tags}") == ["make ferry"]


def test_links_to_other_sites_with_the_writers_remarks():
    item = '<li><a href="https://tides.example/{0}">A history of the harbour, part {0}</a>{1}</li>'
    items = item.format(1, " is long.") + item.format(2, ", too.") + item.format(3, "")
    assert len(told(after=f"<p>These are what I read this week.</p><ul>{items}</ul>")) == 4


def test_a_post_of_short_items_outweighs_the_facts_over_it():
    facts = "".join(
        f"<span>{it}</span><div></div>"
        for it in ("Less than 1 minute", "Town and harbour", "Notes of the week")
    )
    items = ["Night timetable", "Crash on empty fares"]
    main = f"<div>{facts}</div><div><div><ul><li>{items[0]}<li>{items[1]}</ul></div></div>"
    assert read_article(page(main), URL).body.split("\n")[-2:] == items


def test_the_rest_behind_a_read_more_link_is_kept_though_it_has_a_link():
    linked = TEXT[3].replace("south bank", '<a href="/south">south bank</a>')
    rest = f'<div id="read-more-content">{paragraphs([TEXT[2], linked])}</div>'
    fold = f'<div id="read-more"><div><a href="">Read more</a></div>{rest}</div>'
    html = page(f'<div class="story-body">{paragraphs(TEXT[:2])}{fold}</div>')
    assert read_article(html, URL).body.split("\n") == TEXT
