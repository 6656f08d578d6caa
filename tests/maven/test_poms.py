"""What a POM names, however it is written or damaged."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newscrawler.maven.coordinates import Coordinates
from newscrawler.maven.poms import Pom, filled_in, read_pom

POM = b"""<?xml version="1.0"?><project xmlns="http://maven.apache.org/POM/4.0.0">
<parent><groupId>org.example</groupId><artifactId>base</artifactId><version>3</version></parent>
<artifactId>lib</artifactId><name>J&ouml;rg &amp; Co</name>
<properties><bom>${project.version}.1</bom></properties>
<dependencyManagement><dependencies><dependency><groupId>${project.groupId}</groupId>
<artifactId>bom</artifactId><version>${bom}</version><scope>import</scope>
</dependency></dependencies></dependencyManagement></project>"""


def test_an_import_is_filled_in_from_the_parent_and_properties(tmp_path):
    (path := tmp_path / "lib.pom").write_bytes(POM)
    pom = read_pom(path)
    assert pom.parent == Coordinates("org.example", "base", "3", None)
    assert filled_in(pom.imports[0], [pom]) == Coordinates("org.example", "bom", "3.1", None)


@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, len(POM)), st.integers(0, 20), st.binary(max_size=4))
def test_any_damage_gives_a_pom_or_none(tmp_path, start, length, patch):
    (path := tmp_path / "lib.pom").write_bytes(POM[:start] + patch + POM[start + length :])
    pom = read_pom(path)
    assert pom is None or len(pom.imports) <= 1


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from("abc"),
        st.lists(st.sampled_from(["${a}", "${b}", "${c}", "${", "1"]), max_size=9).map("".join),
    )
)
def test_properties_that_name_each_other_stay_short(properties):
    named = filled_in(Coordinates("g", "a", "${a}", None), [Pom(None, [], properties)])
    assert len(named.version) < 10_000
