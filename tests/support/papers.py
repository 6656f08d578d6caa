"""Newsrooms in other languages and markup, each with its own ways of saying "not now"."""

import json
import re
from dataclasses import replace
from email.utils import format_datetime
from random import Random
from typing import NamedTuple

from .newsroom import Newsroom
from .server import Reply
from .sites import paragraphs


class Tongue(NamedTuple):
    syllables: str
    joiners: str
    # Under the story's headline: one that repeats it, and one that does not.
    echo: str
    placeholder: str
    # A headline and a text each.
    outage: tuple[str, str]
    brief: tuple[str, str]


TONGUES = {
    "en": Tongue(
        "bar ton wick mer den sal ford ing har pen low cas ter mil gate ray",
        "the of and in to for with that",
        "You have reached “{}”. Our desk is finishing it and it will appear here in a few minutes.",
        "Nothing to read just yet. Pop back after lunch and we should have the full piece up.",
        ("Hang tight", "Something broke on our end. The team has been paged and is on the case."),
        ("Valley cut off", "Snow closed both passes overnight, and ploughs set out at dawn."),
    ),
    "de": Tongue(
        "berg hau sen lin ger stad wal ten mark dorf ung bach kel ner ver zei",
        "der die und in mit von für dass",
        "Zum Thema {} lesen Sie hier gleich mehr. Wir stellen den Text gerade fertig.",
        "An dieser Stelle entsteht ein neuer Beitrag. Schauen Sie nachher noch einmal vorbei.",
        ("Kurze Pause", "Wir spielen gerade eine neue Version ein und sind gleich wieder da."),
        ("Tal abgeschnitten", "Schnee blockiert seit der Nacht beide Pässe, Räumdienste fahren."),
    ),
    "fr": Tongue(
        "mon tre vil lac por eau cha ment ron gne bou lin sar tion mar dé",
        "le la et de des pour avec dans",
        "{} : nos journalistes y travaillent, la suite dans quelques minutes.",
        "Ce papier n'est pas encore en ligne. Repassez un peu plus tard dans la journée.",
        ("Oups", "Nos serveurs font une pause. Nous faisons tout pour rétablir le service."),
        ("Vallée isolée", "La neige bloque les deux cols depuis cette nuit, selon la préfecture."),
    ),
    "ru": Tongue(
        "гор ско пра вле ние мос тов ра бо ник сел ков ли зем дар ный",
        "и в на что для по из при",
        "{} — новость дополняется, следите за лентой нашего издания.",
        "Публикация ещё не готова. Загляните сюда чуть позже, мы уже заканчиваем.",
        ("Ведутся работы", "Мы переезжаем на новое оборудование и вернёмся в течение часа."),
        (
            "Долина отрезана",
            "Снег за ночь перекрыл оба перевала, техника дорожников вышла только на рассвете.",
        ),
    ),
    "fi": Tongue(
        "kau pun ki val tuus to sil ta kou lu sa ma met sä jär vi",
        "ja on että kun myös mutta sekä jo",
        "Juttu aiheesta {} julkaistaan tällä sivulla hetken kuluttua.",
        "Toimitus kirjoittaa tätä uutista parhaillaan. Palaa asiaan myöhemmin uudelleen.",
        ("Huoltokatko", "Palvelussa on tilapäinen häiriö. Pahoittelemme aiheutunutta vaivaa."),
        ("Laakso eristyksissä", "Lumi sulki yöllä molemmat solat, ja aurat lähtivät aamulla."),
    ),
    "zh": Tongue(
        "江 河 山 林 港 桥 粮 茶 钢 电 路 村 厂 湖 田 渔 矿 校 药 车 镇 船 棉 煤 展 销 增 建",
        "的 了 在 和 对 将",
        "您要看的《{}》还在排版，完整报道很快送上，请过一会儿再打开。",
        "小编正在快马加鞭赶稿中，精彩马上呈现。",
        ("温馨提示", "当前人数较多，系统开小差了，请休息片刻后重新进入。"),
        ("山谷交通中断", "一夜大雪封住两处垭口，除雪车已于清晨出动。"),
    ),
    "ja": Tongue(
        "市 町 川 橋 港 米 茶 鉄 電 道 村 湖 田 漁 校 薬 車 船 会 議 産 業 建 設 観 光",
        "の は を に が で",
        "「{}」は現在執筆中です。まもなくこちらでお読みいただけます。",
        "このニュースはまだ配信されていません。時間をおいてご確認ください。",
        ("お知らせ", "アクセスが集中しており、つながりにくくなっております。"),
        ("谷あいが孤立", "夜間の大雪で二つの峠が通れず、除雪車が明け方に出動した。"),
    ),
}
MARKUPS = ("blog", "table", "undated")
LISTS = ("/latest/", "/map.xml", "/rss")


class Paper(Newsroom):
    def __init__(self, count, seed_path, language, markup):
        self.tongue, self.markup = TONGUES[language], markup
        self.space = "" if language in ("zh", "ja") else " "
        # By path: what its row says in place of its headline.
        self.teasers = {}
        super().__init__(count, seed_path, language)

    def words(self, random, count):
        syllables = self.tongue.syllables.split()
        return ["".join(random.choices(syllables, k=3)) for _ in range(count)]

    def text(self, random, subject, count=5):
        """Paragraphs that have the words of their subject, as real ones do."""
        comma, stop = (", ", ". ") if self.space else ("，", "。")

        def clause():
            words = [random.choice(subject), *self.words(random, 3)]
            joiners = random.choices(self.tongue.joiners.split(), k=4)
            return self.space.join(it for pair in zip(joiners, words, strict=True) for it in pair)

        return [
            "".join(f"{clause().capitalize()}{comma}{clause()}{stop}" for _ in range(3)).strip()
            for _ in range(count)
        ]

    def write(self, story, salt=""):
        random = Random(f"{self.language}{story.number}{salt}")
        subject = self.words(random, 5)
        story.title = self.space.join(subject).capitalize()
        story.paragraphs = self.text(random, subject)
        return story

    def publish(self, when=None):
        language, self.language = self.language, "en"
        story = super().publish(when)
        self.language = language
        return self.write(story)

    def article(self, story, part=0):
        title, at, texts = story.title, story.published_at, story.paragraphs
        if self.markup == "table":
            main = f"""<table><tr><td><h2>{title}</h2></td></tr><tr><td>{at:%Y-%m-%d %H:%M %z}</td>
                </tr><tr><td id="zoom">{"<br><br>".join(texts)}</td></tr></table>"""
            return self.frame(title, main)
        facts = {"@type": "NewsArticle", "headline": title, "datePublished": at.isoformat()}
        head = f'<script type="application/ld+json">{json.dumps(facts)}</script>'
        main = f'<h1>{title}</h1><div class="entry-content">{paragraphs(texts)}</div>'
        return self.frame(title, f"{head * (self.markup == 'blog')}<article>{main}</article>")

    def saying(self, story, *texts, title=None):
        """The story's page with another text."""
        return self.article(replace(story, paragraphs=texts, title=title or story.title))

    def other(self, path):
        if path == "/rss":
            items = "".join(
                f"<item><title>{self.teasers.get(it.path, it.title)}</title>"
                f"<link>{self.url(it)}</link>"
                f"<pubDate>{format_datetime(it.published_at)}</pubDate></item>"
                for it in self.live()[::-1]
            )
            return Reply(f"<rss><channel>{items}</channel></rss>".encode(), "application/rss+xml")
        reply = super().other(path)
        for address, teaser in self.teasers.items() if reply else ():
            row = f'(?<=href="{address}">)[^<]*'
            reply = replace(reply, body=re.sub(row, teaser, reply.body.decode()).encode())
        return reply
