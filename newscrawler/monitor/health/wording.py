"""States and reasons in English and Chinese. The result is plain text, still to be escaped."""

from datetime import UTC, datetime

from newscrawler.monitor.health.verdicts import Verdict

LANGUAGES = ("en", "zh")

STATE_NAMES = {
    "failing": ("failing", "无法采集"),
    "changed": ("changed", "疑似改版"),
    "overdue": ("overdue", "逾期未访问"),
    "quiet": ("quiet", "久未更新"),
    "healthy": ("healthy", "正常"),
    "waiting": ("waiting", "等待访问"),
    "retired": ("retired", "已停用"),
}

# `detail` is the failure's reason as it was recorded, in English.
REASONS = {
    "ok": ("Its last visit went well.", "最近一次访问正常。"),
    "not_visited": ("It has not been visited yet.", "尚未访问。"),
    "hiccup": (
        "The last visit failed ({detail}) and will be tried again.",
        "最近一次访问失败（{detail}），稍后重试。",
    ),
    "dns": ("Its host name is not found in the DNS.", "域名无法解析（DNS）。"),
    "robots": (
        "Its robots.txt keeps the crawler out ({detail}).",
        "robots.txt 不允许采集（{detail}）。",
    ),
    "certificate": ("There is no secure connection: {detail}.", "证书或 TLS 有问题（{detail}）。"),
    "blocked": ("The site turns the crawler away ({detail}).", "网站拒绝访问（{detail}）。"),
    "http": ("The site answers with an error ({detail}).", "网站返回错误（{detail}）。"),
    "unreachable": ("The visit failed ({detail}).", "无法连接网站（{detail}）。"),
    "unusable": ("Its page cannot be used ({detail}).", "页面无法使用（{detail}）。"),
    "no_links": ("No article links have ever been found on it.", "从未在页面上找到文章链接。"),
    "halted": ("The last run was cut short ({detail}).", "最近一次采集中途停止（{detail}）。"),
    "nothing_collected": (
        "Its page can be read, but all {count} links tried gave nothing ({detail}).",
        "页面可以读取，但尝试的 {count} 个链接均无结果（{detail}）。",
    ),
    "stories_failing": (
        "Its list can be read, but {count} of the last {of} stories failed ({detail}).",
        "列表可以读取，但最近 {of} 篇中有 {count} 篇下载失败（{detail}）。",
    ),
    "links_gone": ("Article links are no longer found on it.", "页面上已找不到文章链接。"),
    "nothing_found": ("Nothing is found on it any more.", "已找不到任何可采集的内容。"),
    "stories_refused": (
        "{count} of its last {of} links were refused as not articles ({detail}).",
        "最近 {of} 个链接中有 {count} 个不是文章（{detail}）。",
    ),
    "bodies_collapsed": (
        "{count} of its last {of} stories have no body, or a far shorter one than before.",
        "最近 {of} 篇中有 {count} 篇正文缺失或远短于以往。",
    ),
    "titles_missing": (
        "{count} of its last {of} stories have no title.",
        "最近 {of} 篇中有 {count} 篇没有标题。",
    ),
    "same_title": ("Its latest stories all carry the same title.", "最近的文章标题全部相同。"),
    "times_missing": (
        "{count} of its last {of} stories have no publication time.",
        "最近 {of} 篇中有 {count} 篇没有发布时间。",
    ),
    "rule_missed": ("Its site rule no longer matches: {keys}.", "站点规则不再匹配：{keys}。"),
    "quiet": (
        "Nothing new for {silence}, though it seldom pauses for more than {usual}.",
        "已有 {silence}没有新文章，而以往的间隔很少超过 {usual}。",
    ),
    "watch_died": (
        "Its visit is {late} overdue: the watch has died.",
        "访问已逾期 {late}：采集进程已意外退出。",
    ),
    "watch_stopped": (
        "Its visit is {late} overdue: the watch was stopped.",
        "访问已逾期 {late}：采集进程已停止。",
    ),
    "watch_behind": (
        "Its visit is {late} overdue, though a watch is running.",
        "访问已逾期 {late}，但采集进程仍在运行。",
    ),
    "removed": ("It is no longer in the seed file.", "已从种子文件中移除。"),
    "one_off": (
        "It is in no seed file, and has not been visited lately.",
        "不在种子文件中，近期也未访问。",
    ),
}

_DURATIONS = ("silence", "usual", "late")
_UNITS = ((86400, "day", "天"), (3600, "hour", "小时"), (60, "minute", "分钟"), (1, "second", "秒"))


def state_name(state: str, language: str = "en") -> str:
    return STATE_NAMES[state][LANGUAGES.index(language)]


def reason(verdict: Verdict, language: str = "en") -> str:
    values = dict(verdict.values)
    for name in values.keys() & _DURATIONS:
        values[name] = duration(values[name], language)
    if "keys" in values:
        values["keys"] = ", ".join(values["keys"])
    return REASONS[verdict.code][LANGUAGES.index(language)].format_map(values)


def duration(seconds: float, language: str = "en") -> str:
    size, english, chinese = next((unit for unit in _UNITS if seconds >= unit[0]), _UNITS[-1])
    count = int(max(seconds, 0) // size)
    return f"{count} {chinese}" if language == "zh" else f"{count} {english}{'s' * (count != 1)}"


def iso_time(at: float | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
