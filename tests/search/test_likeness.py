"""Texts that are much alike: which are one story, and which only share a form or a brief."""

from random import Random

import pytest

from newscrawler.search.alignment import Text
from newscrawler.search.likeness import Story, is_reprint
from newscrawler.search.sketches import sketch
from newscrawler.search.verifying import are_one_story
from tests.support.prose import paragraph

ENGLISH = (
    "{} The decision follows a review that began in the spring, and takes effect at the start of "
    "next month.\nAnyone who is affected may comment in writing, and every comment will be read "
    "before the work begins. {}\nFurther details will be given at a public meeting, for which no "
    "booking is needed, and the papers can be read at the library until then.\n{}"
)
CHINESE = (
    "{}有关事项已经会议审议通过，自发布之日起施行。\n各有关单位要高度重视，认真做好衔接工作，{}"
    "确保各项任务按时完成。\n如有异议，可在公示期内以书面形式反映，逾期不再受理，反映情况须实事求是。\n{}"
)
BRIEF = (
    "The harbour ferry will stop running for two weeks in March while its landing is rebuilt, "
    "the port authority said. Passengers can take a replacement bus from the ferry terminal, and "
    "season tickets will be extended to make up for the closure."
)
BRIEF_ZH = (
    "市轮渡公司发布消息，因码头栈桥改造施工，过江轮渡将于下月起停航两周。停航期间，乘客可在码头换乘"
    "临时公交，已购买的月票有效期相应顺延，施工结束后即恢复航行。"
)


def are_one(bodies, titles=(None, None), language=None, hours=(1, 2)):
    stories = [Story(sketch(body), n, 3600 * hours[n], True) for n, body in enumerate(bodies)]
    urls = "http://courier.example/1", "http://herald.example/1"
    texts = [Text(urls[n], titles[n], language, body) for n, body in enumerate(bodies)]
    both = list(zip(stories, texts, strict=True))
    found = is_reprint(*stories) and are_one_story(*both)
    assert found == (is_reprint(*stories[::-1]) and are_one_story(*both[::-1]))
    return found


def filled(row):
    """The opening, middle and foot of two texts, with what differs as `<one|other>`."""
    form = ENGLISH if row.isascii() else CHINESE
    parts = row.replace(">", "<").split("<")
    rows = [
        "".join(part.split("|")[side] if n % 2 else part for n, part in enumerate(parts))
        for side in (0, 1)
    ]
    return [form.format(*each.split("/"), "", "") for each in rows]


@pytest.mark.parametrize(
    "row",
    [
        "The pool in <Ashford|Port Ellis> is to close.",
        "<Ashford|Kelby> is to close its pool./<Ashford|Kelby> has two others.",
        "<Ann Lee|Tom Okafor> is to lead the trust, and <she|he> starts soon.",
        "The board has named Ann <Lee|Hart> as its chair.",
        "A pool is to close./Write to <Maria Ruiz|Ben Hart> at <Acme|Birch Foods> Ltd.",
        "The trust says that <Lee|Hart> is to succeed <Hart|Lee> as its chair.",
        "<|From our wire desk.\n>The pool in <Iran|Iraq> is to close.//<|Subscribe today.>",
        "<临江|东平>市决定调整供水价格。",
        "经研究，决定在<南京|南昌>设立办事处。",
        "经研究，决定任命<张伟|高建军>为办公室主任。",
        "经研究，决定任命李<强|敏>为办公室主任。",
        "<瑞丰|蓝湾食品>决定调整董事会成员。",
        "经研究，决定收购<华远|金桥>科技股份有限公司。",
        "经研究，<瑞丰|蓝湾>决定停产检修。/配合<瑞丰|蓝湾>安排生产，",
        "<华远科技|金橋藥業><决定调整董事会成员|決定調整董事會成員>。",
    ],
)
def test_a_form_with_other_names_is_another_story(row):
    assert not are_one(filled(row))


@pytest.mark.parametrize(
    "row",
    [
        "The pool is to close, the mayor <said|stated>./It is old, she <said|stated>.",
        "The embassy in <Kyiv|Kiev> is to close./Staff leave <Kyiv|Kiev> soon.",
        "The mission of the <United Nations|UN> is to close.",
        "The pool is to close, <Mr|John> Smith said on <Tuesday|Monday>.",
        "<LONDON (Reuters) - |PARIS (AP) - >The pool is to close.",
        "<By Ann Lee|By Tom Okafor>\nThe pool is to close.//Reporting by <Ann Lee|Ben Hart>.",
        "The pool is to close, the mayor told the <Courier|Herald>.//Get the <Sun|Star>.",
        "The pool is to close./The <Courier|Herald> asked, and the <Courier|Herald> will go.",
        "The pool is to close./<However|Still>, a new one is planned.",
        "The pool in <Ashford|Ashfrd> is to close.",
        "The pool in <Ashford|Ashfosd> is to close, the <mayor|maypr> said.",
        "<昨日|今天>，<我市|本市>决定调整供水价格。/<我市|本市>将发放补贴，",
        "负责人<表示|指出>，供水价格将调整。/他还<表示|指出>，",
        "<本报讯（记者 张伟）|新华社北京电（记者 李强）>供水价格将调整。//责任编辑：<王敏|陈东>",
        "负责人告诉<晚报|新京报>记者，供水价格将调整。",
        "<特朗普宣布调整关税|川普宣佈調整關稅>。/<特朗普还将会见企业负责人并举办发布会|川普還將會見企業負責人並舉辦發佈會>，",
    ],
)
def test_an_editors_changes_leave_it_a_reprint(row):
    assert are_one(filled(row))


@pytest.mark.parametrize(
    ("row", "titles"),
    [
        (
            "All <chicken|beef> pies are recalled./No <chicken|beef> is safe.",
            "Chicken pies|Beef pies",
        ),
        ("经研究，决定即日起暂停<瑞丰|蓝湾>的业务。", "瑞丰被暂停业务|蓝湾被暂停业务"),
    ],
)
def test_headlines_that_differ_in_the_same_word_show_it_to_be_the_subject(row, titles):
    assert are_one(filled(row))
    assert not are_one(filled(row), titles.split("|"))


def test_one_german_noun_for_another_is_an_edit():
    bodies = filled("Im Sommer schliesst das <Freibad|Becken> der Stadt.")
    assert are_one(bodies, language="de")


@pytest.mark.parametrize(
    ("brief", "added", "is_one"),
    [
        (
            BRIEF,
            "A teacher from the valley has won the national baking prize with a plum tart that her "
            "grandmother used to make for weddings.",
            False,
        ),
        (
            BRIEF,
            "The landing stage was built a century ago, and passengers have long complained that "
            "the ferry is hard to board from it at low tide.",
            True,
        ),
        (
            BRIEF,
            "This article was first published by a partner and appears here under licence, and "
            "the views in it are those of its writer alone.",
            True,
        ),
        (
            BRIEF_ZH,
            "省博物馆新馆昨天正式开放，首批展出青铜器和古代书画三百余件，观众凭身份证免费入场。",
            False,
        ),
        (
            BRIEF_ZH,
            "码头栈桥建于上世纪，不少乘客反映低水位时登船不便，改造后轮渡可全天候停靠码头。",
            True,
        ),
        (
            BRIEF_ZH,
            "本文由合作媒体提供，内容与立场均与本站无关，读者如需引用请事先取得原作者的书面同意。",
            True,
        ),
    ],
)
def test_a_brief_with_other_news_is_a_round_up(brief, added, is_one):
    for hours in ((1, 2), (2, 1)):
        assert are_one([brief, f"{brief}\n{added}"], hours=hours) == is_one
        assert are_one([brief, f"{added}\n{brief}"], hours=hours) == is_one


def test_a_paragraph_before_a_short_story_is_a_local_angle_only_on_its_subject():
    story = ENGLISH.format(
        BRIEF,
        "The old timber will be sold to pay for a shelter, which commuters have requested ever "
        "since the previous one was carried away during a storm.",
        "Work is due to end by Easter, weather allowing, and a new timetable follows.",
    )
    lead = (
        "A teacher from our valley has won a national baking prize with a plum tart that her "
        "grandmother used to make for weddings, and plans to open a small cafe in autumn. "
    )
    assert not are_one([story, f"{lead}\n{story}"])
    assert are_one([story, f"{lead}She goes there by ferry.\n{story}"])


def test_slips_and_one_corrected_name_leave_a_long_story_a_reprint():
    rest = "\n".join(paragraph(Random(number), "en") for number in range(8))

    def with_rest(row):
        return [f"{text}\n{rest}" for text in filled(row)]

    assert are_one(with_rest("The pool is to close./It is old, said Ann <Okafor|Hartley>."))
    assert are_one(with_rest("The pool in <Kelby|Kelbt> is to close, said Ann <Hart|Harq>."))
    assert not are_one(with_rest("The pool in <Iran|Iraq> is to close./All <Iran|Iraq> is sad."))
    assert not are_one(with_rest("The pool in <Kelby|Milton> is to close."))
