"""The tables of a rule file, for pydantic. Each is checked, and ends as a value of `model`."""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator as After
from pydantic import BeforeValidator as Before
from pydantic import Field, TypeAdapter, ValidationInfo, create_model

from newscrawler.core.render_modes import parse_render_mode
from newscrawler.rules import ArticleRule, Extra, ListRule, Rule, Secret, Selector, requesting
from newscrawler.rules.addresses import parse_host, parse_page_url, parse_path
from newscrawler.rules.expressions import parse_jmespath, parse_selector
from newscrawler.rules.model import HEADER_KEYS, RequestRule
from newscrawler.rules.values import CONVERSIONS

_HOMES = {
    **dict.fromkeys(ListRule._fields, "under [list]"),
    **dict.fromkeys(ArticleRule._fields, "under [article]"),
    **dict.fromkeys((*RequestRule._fields, *HEADER_KEYS), "under [request]"),
    **dict.fromkeys(("host", "path", "render"), "at the top, above the first table"),
}
# What other tools call the keys.
_SYNONYMS = {
    "published_at": "date time published pubdate",
    "time": "date published_at published",
    "body": "content text",
    "front_image": "image picture front_image_url",
    "remove": "exclude drop strip",
    "articles": "links",
    "host": "domain site url",
    "page_url": "url template pages",
    "link": "href",
    "next": "next_page",
    "authors": "byline",
    "tags": "keywords",
    "attribute": "attr",
    "ca_certificate": "ca cert ca_file",
    "css": "selector",
}


class BadKey(ValueError):
    """For a check of a whole table that blames one of its keys."""

    def __init__(self, problem: str, *keys: str) -> None:
        super().__init__(problem)
        self.keys = keys


def _table(keys: dict[str, Any], build: Callable[[dict[str, Any]], Any]) -> Any:
    """The type of a table with these keys, optional but for `host`. `build` gets those given."""

    def known(table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in keys:
                raise BadKey(f"is not a known key; {_advice(key.lower(), keys)}", key)
        return table

    fields: dict[str, Any] = {k: kind if k == "host" else (kind, None) for k, kind in keys.items()}
    model = create_model("Table", __config__={"strict": True}, **fields)
    built = After(lambda table: build({k: v for k, v in table if k in table.model_fields_set}))
    return Annotated[model, Before(known), built]


def _advice(key: str, known: Collection[str]) -> str:
    near = [name for name in known if key in _SYNONYMS.get(name, "").split()]
    near += [name for name in known if key in (name, f"{name}s")]
    if key in _HOMES and not near and "css" not in known:
        return f"it belongs {_HOMES[key]}"
    near += get_close_matches(key[:64], known, 1, 0.7)
    return f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(known)}"


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    if "\ufffd" in value:
        raise ValueError("has damaged characters: save the file as UTF-8")
    return value


def _text_or_secret(value: Any) -> str | Secret:
    if not isinstance(value, dict):
        return _text(value)
    if value.keys() != {"env"}:
        raise ValueError('must be text, or { env = "NAME" } to read a variable')
    return Secret(_text(value["env"]))


def _selector_table(value: Any) -> Any:
    if isinstance(value, list):
        raise ValueError('takes one selector: join several with a comma, as in "h1, .title"')
    return value if isinstance(value, dict) else {"css": _text(value)}


def _type(value: str) -> str:
    name = value.strip().lower()
    if name not in CONVERSIONS:
        near = get_close_matches(name[:20], CONVERSIONS, 1, 0.6)
        advice = f"; did you mean {near[0]}?" if near else ""
        raise ValueError(f"must be one of {', '.join(CONVERSIONS)}{advice}")
    return name


def _selector(table: dict[str, str]) -> Selector:
    if ("css" in table) == ("xpath" in table):
        raise ValueError("needs either css or xpath")
    query = table["css" if "css" in table else "xpath"].strip()
    if query and "xpath" in table and not Selector(query).is_xpath:
        query = f"({query})"
    return parse_selector(query, table.get("attribute"))


def _article(table: dict[str, Any]) -> ArticleRule:
    remove, extra = tuple(table.pop("remove", ())), table.pop("extra", {})
    if any(selector.attribute for selector in remove):
        raise BadKey("takes whole elements, not their attributes or text", "remove")
    for name in extra:
        if not re.fullmatch(r"\w[\w-]{0,63}", name):
            raise BadKey("must be named with up to 64 letters, digits, _ and -", "extra", name)
    return ArticleRule(**table, remove=remove, extra=tuple(extra.items()))


def _list(table: dict[str, Any]) -> ListRule:
    if table.get("page_step") == 0:
        raise BadKey("cannot be 0", "page_step")
    for key in table:
        if key in ("items", "title", "time", "next_link") and "link" not in table:
            raise BadKey("is JMESPath for a JSON reply, and needs link beside it", key)
        if key in ("first_page", "page_step") and "page_url" not in table:
            raise BadKey("needs page_url beside it", key)
    return ListRule(**table)


def _certificates(pem: str, info: ValidationInfo) -> str:
    read = info.context  # reads a file beside the rule's; a stored rule has none
    return requesting.check_certificates(read(pem) if read and "-----" not in pem else pem)


def _request(table: dict[str, Any], info: ValidationInfo) -> RequestRule:
    usual = {name.lower(): name for name in HEADER_KEYS.values()}
    given = [([key], name, table.pop(key)) for key, name in HEADER_KEYS.items() if key in table]
    for name, value in table.pop("headers", {}).items():
        if not requesting.is_header_name(name):
            raise BadKey("has a name that is not made of letters, digits and hyphens", "headers")
        given.append((["headers", name], usual.get(name.lower(), name), value))
    if len({name.lower() for _, name, _ in given}) < len(given):
        raise BadKey("names a header that is already given", "headers")
    headers = {}
    for keys, name, value in given:
        try:
            headers[name] = requesting.check_header(info.data.get("host") or "", name, value)
            requesting.check_route(RequestRule(((name, value),), table.get("proxy")))
        except ValueError as error:
            raise BadKey(str(error), *(["proxy"] if name in headers else keys)) from None
    return RequestRule(tuple(sorted(headers.items())), **table)


_FEW = Field(max_length=50)
_Text = Annotated[str, Before(_text)]
_TextOrSecret = Annotated[Any, After(_text_or_secret)]
_SELECTOR: dict[str, Any] = {"css": _Text, "xpath": _Text, "attribute": _Text}
_Selector: Any = Annotated[_table(_SELECTOR, _selector), Before(_selector_table)]
_Extra: Any = _table(
    _SELECTOR | {"type": Annotated[_Text, After(_type)]},
    lambda table: Extra(_selector(table), table.get("type", "text")),
)
_ARTICLE = dict.fromkeys(ArticleRule._fields, _Selector) | {
    "remove": Annotated[list[_Selector], _FEW, Before(lambda v: v if type(v) is list else [v])],
    "extra": Annotated[dict[str, Annotated[_Extra, Before(_selector_table)]], _FEW],
}
_LIST = dict.fromkeys(ListRule._fields, Annotated[_Text, After(parse_jmespath)]) | {
    "articles": _Selector,
    "next": _Selector,
    "page_url": Annotated[_Text, After(parse_page_url)],
    "first_page": Annotated[int, Field(ge=0, le=10**8)],
    "page_step": Annotated[int, Field(ge=-1000, le=1000)],
}
_REQUEST = dict.fromkeys(HEADER_KEYS, _TextOrSecret) | {
    "headers": Annotated[dict[str, _TextOrSecret], _FEW],
    "proxy": Annotated[_TextOrSecret, After(requesting.check_proxy)],
    "delay": Annotated[float, Field(ge=0, le=300)],
    "ca_certificate": Annotated[_Text, After(_certificates)],
}
_RULE = {
    "host": Annotated[_Text, After(parse_host)],
    "path": Annotated[_Text, After(parse_path)],
    "render": Annotated[_Text, After(parse_render_mode)],
    "list": _table(_LIST, _list),
    "article": _table(_ARTICLE, _article),
    "request": Annotated[_table(_REQUEST, dict), After(_request)],
}
RULE: TypeAdapter[Rule] = TypeAdapter(_table(_RULE, lambda table: Rule(**table)))
