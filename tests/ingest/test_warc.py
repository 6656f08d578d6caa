import gzip
import hashlib
import io
import zlib
from itertools import accumulate
from random import Random

import brotli
import pytest

from newscrawler.core.kept import pack
from newscrawler.errors import Refused
from newscrawler.ingest.unpacking import Damage
from newscrawler.ingest.warc import Record, fits_its_digest, read_records
from newscrawler.workers.capture_jobs import Capture, Undecodable, decoded
from tests.support.warcs import CAPTURED, record, zipped

PAGE = b"<html>" + b"".join(b"<p>Line %d</p>" % n for n in range(500)) + b"</html>"


def read(content, largest=10**6):
    found = list(read_records(io.BytesIO(content), largest))
    blocks = [each.block for each in found if isinstance(each, Record) and not each.is_too_large]
    return blocks, [each for each in found if isinstance(each, Damage)]


def some_blocks(rng):
    sizes = (0, 5, 3000, 16_300, 140_000, 300_000)
    return [rng.randbytes(rng.choice(sizes) + rng.randrange(99)) + b"." for _ in range(6)]


def records_of(blocks):
    return [record(f"http://a.example/{n}", block) for n, block in enumerate(blocks)]


@pytest.mark.parametrize("seed", range(5))
def test_every_packing_gives_the_same_records(seed):
    blocks = [*some_blocks(Random(seed)), record("http://inner.example/", b"a WARC in a WARC")]
    plain = b"".join(records := records_of(blocks))
    split = zipped(plain[at : at + 65_000] for at in range(0, len(plain), 65_000))
    for content in (plain, zipped(records), gzip.compress(plain, 1), split):
        assert read(content) == (blocks, [])
        assert read(content, 4000) == ([block for block in blocks if len(block) <= 4000], [])


@pytest.mark.parametrize("seed", range(25))
def test_a_damaged_gzip_member_costs_its_record_alone(seed):
    rng = Random(seed)
    blocks = some_blocks(rng)
    members = [gzip.compress(each, 1) for each in records_of(blocks)]
    starts, hit = [0, *accumulate(map(len, members))], seed % 6
    spot = rng.choice([0, len(members[hit]) - 6, rng.randrange(12, len(members[hit]))])
    content = bytearray(b"".join(members))
    content[starts[hit] + spot] ^= 0xFF
    found, damage = read(bytes(content))
    assert found == blocks[:hit] + blocks[hit + 1 :]
    assert [each.place.offset for each in damage] == [starts[hit]]


@pytest.mark.parametrize("pack_all", [bytes, gzip.compress])
@pytest.mark.parametrize("length", ["3", "60", "99999999999", "-1", "many"])
def test_a_wrong_length_costs_its_record_alone(pack_all, length):
    blocks = [b"first", b"second block", b"third" * 30]
    records = records_of(blocks)
    records[1] = records[1].replace(b"Length: 12", f"Length: {length}".encode())
    found, (damage,) = read(pack_all(b"".join(records)))
    assert found == blocks[::2] and sum(damage.place) == len(records[0])


@pytest.mark.parametrize("pack_all", [b"".join, zipped, lambda each: gzip.compress(b"".join(each))])
def test_a_file_that_is_cut_short_gives_what_it_has(pack_all):
    blocks = [Random(n).randbytes(5000) for n in range(3)]
    found, (damage,) = read(pack_all(records_of(blocks))[:-2000])
    assert found == blocks[:2] and damage.reason == "the file ends in the middle of it"


def test_a_digest_is_checked():
    for block, fits in ((b"text", True), (b"test", False)):
        digest = f"sha256:{hashlib.sha256(block).hexdigest()}"
        (found,) = read_records(io.BytesIO(record("u", b"text", WARC_Block_Digest=digest)), 99)
        assert fits_its_digest(found) is fits


def body_of(payload, largest=10**6, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return decoded(Capture("http://a.example/", CAPTURED, named, payload, False), largest)


@pytest.mark.parametrize(
    ("coding", "encode"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda body: zlib.compress(body, wbits=-15)),
        ("br", lambda body: brotli.compress(body, quality=3)),
        ("zstd", pack),
    ],
)
def test_a_body_is_decoded_whether_or_not_its_headers_still_hold(coding, encode):
    body, headers = encode(PAGE), {"content_encoding": coding, "transfer_encoding": "chunked"}
    chunks = [body[:10], body[10:], b""]
    chunked = b"".join(b"%X;x=y\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    for payload in (chunked, body, PAGE):
        assert body_of(payload, **headers) == (PAGE, True)
    start, is_whole = body_of(chunked[:-200], **headers)
    assert PAGE.startswith(start) and not is_whole
    with pytest.raises(Refused, match="larger than"):
        body_of(encode(bytes(10**6)), 1000, **headers)


def test_a_body_that_cannot_be_decoded_is_damage():
    with pytest.raises(Undecodable):
        body_of(b"\x1f\x8b" + bytes(50), content_encoding="gzip")
