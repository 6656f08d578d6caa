import pickle
import subprocess
import sys
from datetime import datetime
from random import Random

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from newscrawler.errors import Fatal, Refused
from newscrawler.rules import Extra, RuleBook, Selector
from newscrawler.rules.parsing import parse_rule, read_rule, rule_name
from newscrawler.rules.requesting import request_options, variable_for
from newscrawler.rules.writing import to_toml
from tests.rules.samples import EXAMPLE, rule

COOKIE = "NEWSCRAWLER_COOKIE_NEWS_EXAMPLE_ORG"


def refusal(toml):
    with pytest.raises(Fatal) as caught:
        rule(toml)
    assert str(caught.value).startswith("rule.toml") and str(caught.value).isprintable()
    return str(caught.value)


def test_the_example():
    parsed = parse_rule(EXAMPLE, "x")
    assert parsed.name == "news.example.org"
    assert parsed.list.articles == Selector("ul.stories h2 a")
    assert parsed.article.published_at.is_xpath
    assert parsed.article.remove == (Selector(".advert"), Selector(".related"))
    assert dict(parsed.article.extra)["likes"] == Extra(Selector(".like b"), "int")
    assert pickle.loads(pickle.dumps(parsed)) == parsed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, ending):
    text = EXAMPLE.replace('".pager a.next"', "\"//a[.='下一页']\"")
    (tmp_path / "r.toml").write_bytes(text.replace("\n", ending).encode(encoding))
    assert read_rule(tmp_path / "r.toml") == parse_rule(text, "x")


@pytest.mark.parametrize(
    ("written", "host"),
    [
        ("HTTPS://WWW.News.Example.org:8443/", "news.example.org"),
        (" news.example.org. ", "news.example.org"),
        ("ｎｅｗｓ。example。org", "news.example.org"),
        ("Bücher.example", "xn--bcher-kva.example"),
        ("127.0.0.1:8000", "127.0.0.1"),
        ("[::1]:8000", "::1"),
    ],
)
def test_spellings_of_a_host(written, host):
    parsed = parse_rule(f'host = "{written}"', "x")
    assert parsed.host == rule_name(written) == host
    assert parse_rule(to_toml(parsed), "x") == parsed


@pytest.mark.parametrize(
    "host",
    ["", "a b.org", "*.example.org", "example.org/city/", "ann:hunter2@example.org", "ftp://x"],
)
def test_what_is_no_host(host):
    with pytest.raises(Fatal, match=r"^x: host ") as caught:
        parse_rule(f'host = "{host}"', "x")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[article]\ntitel = "h1"', "article.titel is not a known key; did you mean title?"),
        ('[article]\ndate = "h1"', "did you mean published_at?"),
        ('[articles]\ntitle = "h1"', "did you mean article?"),
        ('body = "h1"', "it belongs under [article]"),
        ('[article]\ntitle = "h1 >"', "article.title is not a valid CSS selector"),
        ('[article]\ntitle = ".//h1"', "XPath must start with /"),
        ('[article]\ntitle = "．headline"', "fullwidth full stop"),
        ('[article]\ntitle = "//h1["', "article.title is not valid XPath"),
        ('[article]\ntitle = "//h1[contains(.)]"', "article.title is not valid XPath"),
        ("[article]\ntitle = \"//h1[document('x')]\"", "calls document()"),
        ("[article]\ntitle = \"//h1[re:test(., 'x')]\"", "calls re:test()"),
        ('[article]\ntitle = "//h1[$x]"', "variable"),
        ("[article]\ntitle = 5", "article.title must be text"),
        ('[article]\nremove = ["a::attr(href)"]', "article.remove takes whole elements"),
        ('[article.extra]\nn = { css = "b", type = "integer" }', "did you mean int?"),
        ('[article.extra]\nn = { type = "int" }', "article.extra.n needs either css or xpath"),
        ("[article]\ntitle = “h1”", "line 3: not valid TOML: it has the character U+201C (curly"),
        ('[article]\ntitle ＝ "h1"', "fullwidth equals sign"),
        ("[article]\ntitle = h1", "line 3: not valid TOML: text goes in quotes"),
        ('[list]\nlink = "a.["', "list.link is not valid JMESPath"),
        ('[list]\nlink = "run(a)"', "calls run()"),
        ('[list]\nlink = "join(a)"', "wrong number of arguments"),
        ('[list]\ntitle = "a"', "list.title is JMESPath for a JSON reply"),
        ('[list]\npage_url = "/list?p={0.__class__}"', "list.page_url must have {page}"),
        ('[list]\npage_url = "file:///{page}"', "must be an http or https URL"),
        ('path = "/city/*"', "path must be the start"),
        ("[request]\ndelay = nan", "request.delay must be a number"),
        ('[request.headers]\nX-A = "1\\r\\nX-B: 2"', "must be one line"),
        ('[request.headers]\n"X-A\\nB" = "1"', "has a name that is not"),
        ('[request.headers]\nHost = "other"', "only the crawler sets"),
        ('[request]\nca_certificate = "/etc/ssl/cert.pem"', "not a certificate"),
    ],
)
def test_a_fault_is_named(toml, message):
    assert message in refusal(toml)


@pytest.mark.parametrize(
    "line",
    [
        'cookie = "id=hunter2"',
        'cookie = "id=hunter2',
        'cookie = { env = "hunter2" }',
        'cookie = { hunter2 = "1" }',
        'headers = { Authorization = "hunter2" }',
        'headers = { X-Api-Key = "hunter2" }',
        'headers = { X-Pass = "Bearer hunter2" }',
        'headers = { "Cookie: hunter2" = "" }',
        'proxy = "http://ann:hunter2@proxy.example.org"',
    ],
)
def test_a_literal_secret_is_refused_and_not_repeated(line):
    assert "hunter2" not in refusal(f"[request]\n{line}")


@pytest.mark.parametrize(
    "variable",
    [
        "MYSQL_PASSWORD",
        variable_for("other.org", "COOKIE"),
        variable_for("news-example.org", "COOKIE"),
        variable_for("my.news.example.org", "COOKIE"),
        variable_for("news.example.org", "PROXY"),
    ],
)
def test_a_rule_reads_only_variables_named_for_its_host(variable):
    assert COOKIE in refusal(f'[request]\ncookie = {{ env = "{variable}" }}')


def test_a_user_agent_may_give_an_address_to_write_to():
    agent = "Reader (+https://example.org; desk@example.org)"
    assert request_options(rule(f'request.user_agent = "{agent}"')).headers == {"User-Agent": agent}


def test_secrets_are_filled_in_from_the_environment():
    secret = f'[request]\nuser_agent = "Reader"\ncookie = {{ env = "{COOKIE}" }}\n'
    parsed = rule(secret + 'proxy = { env = "NEWSCRAWLER_PROXY" }')
    environment = {COOKIE: "id=hunter2\n", "NEWSCRAWLER_PROXY": "http://ann:hunter2@127.0.0.1:1"}
    options = request_options(parsed, environment)
    assert options.headers == {"User-Agent": "Reader", "Cookie": "id=hunter2"}
    assert options.proxy == environment["NEWSCRAWLER_PROXY"]
    assert "hunter2" not in repr(options)
    assert parse_rule(to_toml(parsed), "x") == parsed
    for value, cause in (("", f"{COOKIE}, which is not set"), ("hunter2\nX: 1", "one line")):
        with pytest.raises(Refused, match=cause) as caught:
            request_options(parsed, environment | {COOKIE: value})
        assert "hunter2" not in str(caught.value)

    proxy = 'proxy = "http://127.0.0.1:1"'
    assert "request.proxy would see the secrets" in refusal(secret + proxy)
    assert "request.proxy may read only" in refusal('request.proxy = { env = "MYSQL_PASSWORD" }')
    book = RuleBook([rule(secret), rule(f'path = "/city/"\n[request]\n{proxy}')])
    with pytest.raises(Refused, match="would see the secrets"):
        request_options(book.match("https://news.example.org/city/1"), environment)


def test_a_certificate_file_becomes_part_of_the_rule(tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, *[datetime(2024, 1, 1)] * 2)
    pem = made.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()
    (tmp_path / "r.toml").write_text('host = "a.org"\nrequest.ca_certificate = "ca.pem"')
    (tmp_path / "ca.pem").write_text(f"Subject: Test\n{pem}")
    parsed = read_rule(tmp_path / "r.toml")
    assert parsed.request.ca_certificate == pem
    assert parse_rule(to_toml(parsed), "x") == parsed
    assert parsed.for_reading().request.ca_certificate is None
    (tmp_path / "ca.pem").write_text(pem.replace("CERTIFICATE", "PRIVATE KEY") + pem)
    with pytest.raises(Fatal, match="private key"):
        read_rule(tmp_path / "r.toml")


def test_the_longest_path_wins_and_adds_to_its_hosts_rule():
    book = RuleBook(
        [
            rule('path = "/city/港口"\narticle.title = "h3"'),
            rule('path = "city"\n[article]\ntitle = "h2"\nremove = ".b"\nextra.n = "i"'),
            rule('[article]\ntitle = "h1"\nbody = "main"\nremove = ".a"\nextra.m = "b"'),
        ]
    )
    paths = {"": "h1", "/cityhall/1": "h1", "/city?p=2": "h2", "/city/%E6%B8%AF%E5%8F%A3/1": "h3"}
    for path, title in paths.items():
        assert book.match(f"http://WWW.news.example.org:81{path}").article.title.query == title
    found = book.match("https://news.example.org/city/港口/")
    assert found.name == rule_name("https://news.example.org/city/港口")
    assert (found.article.body.query, len(found.article.remove)) == ("main", 2)
    assert dict(found.article.extra).keys() == {"m", "n"}
    assert book.match("https://example.org/city/") is book.match("http://[") is None


def test_any_damage_gives_a_message_or_a_rule_that_can_be_written():
    rng = Random(8)
    whole = EXAMPLE + '[request]\ndelay = 1\nheaders = { Referer = "x" }\n'
    whole = whole.replace("[list]", 'path = "/a/"\n[list]\nlink = "a[0].b"\npage_url = "?p={page}"')
    pieces = [*"\"'[]{}()=.,\\/@#:%*\n 1é“", "\\u001b", "\\n", "::text", "::attr(x)", "[[", ""]
    parsed = 0
    for _ in range(1500):
        at = rng.randrange(len(whole))
        try:
            one = parse_rule(whole[:at] + rng.choice(pieces) + whole[at + rng.randrange(3) :], "x")
        except Fatal as error:
            assert str(error).isprintable()
        else:
            parsed += 1
            assert parse_rule(to_toml(one), "x") == one
    assert parsed > 100


def test_a_worker_imports_no_more_for_rules():
    code = "import sys, newscrawler.extraction, newscrawler.discovery; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "newscrawler.rules" in modules
    assert not {"pydantic", "jmespath", "newscrawler.rules.parsing"} & set(modules)
