"""Scrapy settings for newscrawler. docs/settings.md explains them.

Change one here, in ./newscrawler.toml, in the environment or with `-s`: the later wins.
"""

import scrapy

BOT_NAME = "newscrawler"
SPIDER_MODULES = ["newscrawler.spiders"]
NEWSPIDER_MODULE = "newscrawler.spiders"
COMMANDS_MODULE = "newscrawler.commands"
# Reads newscrawler.toml and the environment, and lets your components join those below.
ADDONS = {"newscrawler.extensions.addon.UserSettings": 0}

USER_AGENT = "newscrawler/0.2 (news archiver; obeys robots.txt)"
# No Accept-Language: a site should answer in its own language.
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
}

DATA_DIR = "data"
IMAGES_STORE = "images"
MYSQL_HOST = MYSQL_PORT = MYSQL_DBNAME = MYSQL_USER = MYSQL_PASSWORD = None
MYSQL_SSL_MODE = MYSQL_SSL_CA = MYSQL_SSL_CERT = MYSQL_SSL_KEY = None
MONITOR_HOST = MONITOR_PORT = MONITOR_PASSWORD = MONITOR_ALLOWED_HOSTS = None
DATABASE_BATCH_SIZE = 200
DATABASE_FLUSH_INTERVAL = 0.1
KEEP_PAGES_DAYS = 30.0

# Alerts. The format is otherwise told by the URL's host.
WEBHOOK_URL = WEBHOOK_FORMAT = None
WEBHOOK_LANGUAGE = "en"

# Manners
ROBOTSTXT_OBEY = True
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 1.0
DOWNLOAD_DELAY = 0.5
CONCURRENT_REQUESTS_PER_DOMAIN = 2
CONCURRENT_REQUESTS = 256
RETRY_TIMES = 3
RETRY_DELAY = 1.0
RETRY_PRIORITY_ADJUST = 0

# Safety
DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Limits
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = 10 * 2**20
DOWNLOAD_WARNSIZE = 2**40
IMAGES_MAXSIZE = 20 * 2**20
# Seconds that an article waits for a picture on another host. A later one is filled in afterwards.
IMAGES_WAIT = 10.0
IMAGES_MIN_WIDTH = IMAGES_MIN_HEIGHT = 64
ATTACHMENTS_MAXSIZE = 100 * 2**20
ATTACHMENTS_PER_ARTICLE = 50
ATTACHMENTS_TIMEOUT = 600
# Seconds that an article waits for its files. Later ones are filled in afterwards.
ATTACHMENTS_WAIT = 30.0
JARS_MAXSIZE = 2 * 2**30
JARS_TIMEOUT = 3600
REDIRECT_MAX_TIMES = 10
URLLENGTH_LIMIT = 20_000
WORKERS = 0
WORKER_TIMEOUT = 30.0
MEDIA_CACHE_SIZE = 500
if scrapy.version_info < (2, 20):
    SCRAPER_SLOT_MAX_ACTIVE_SIZE = 32 * 2**20
else:
    RESPONSE_MAX_ACTIVE_SIZE = 32 * 2**20
    DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True

# The browser, for pages that scripts draw. With no path, the system's Chromium or Playwright's.
BROWSER_PATH = None
BROWSER_PAGES = 4
BROWSER_TIMEOUT = 15.0

# Scrapy's cache never forgets an address, and its default resolver knows no IPv6.
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"
DNSCACHE_ENABLED = False
# Each look-up holds a thread, and names whose servers are down hold theirs for long.
REACTOR_THREADPOOL_MAXSIZE = 100

LOG_LEVEL = "WARNING"
LOG_FORMAT = "%(asctime)s %(levelname)s: %(message)s"
# These end in a recorded failure, so a log line would say it twice.
RETRY_GIVE_UP_LOG_LEVEL = DEFAULT_DROPITEM_LOG_LEVEL = "INFO"

# Breadth first, for the images spider. Below 0 it goes depth first.
DEPTH_PRIORITY = 1

FEED_EXPORT_ENCODING = "utf-8"
MEDIA_ALLOW_REDIRECTS = True
STATS_CLASS = "newscrawler.downloads.stats.Stats"
DOWNLOADER = "newscrawler.downloads.slots.PerHostDownloader"

# Give your own a number below 800 to change what is stored.
ITEM_PIPELINES = {
    "newscrawler.pipelines.records.CompletingPipeline": 10,
    "newscrawler.pipelines.images.FrontImagePipeline": 100,
    "newscrawler.pipelines.attachments.AttachmentsPipeline": 110,
    "newscrawler.pipelines.jsonlines.JsonLinesPipeline": 800,
    "newscrawler.pipelines.database.DatabasePipeline": 900,
}

EXTENSIONS = {
    "newscrawler.extensions.lifecycle.Lifecycle": 0,
    "newscrawler.extensions.database.Database": 0,
    "newscrawler.extensions.cluster.Cluster": 0,
    "newscrawler.extensions.hosts.Hosts": 0,
    "newscrawler.extensions.rules.Rules": 0,
    "newscrawler.extensions.workers.Workers": 0,
    "newscrawler.extensions.outcomes.Outcomes": 0,
    "newscrawler.extensions.health.Health": 0,
    "newscrawler.extensions.progress.Progress": 0,
    "newscrawler.extensions.indexing.Indexing": 0,
}

DOWNLOAD_HANDLERS = {
    "http": "newscrawler.downloads.handler.GuardedHandler",
    "https": "newscrawler.downloads.handler.GuardedHandler",
    "file": "newscrawler.downloads.local_files.NamedFileHandler",
    **dict.fromkeys(("data", "ftp", "s3")),
}

SPIDER_MIDDLEWARES = {
    "newscrawler.middlewares.tasks.TaskMiddleware": 10,
    "newscrawler.middlewares.own_spiders.StartUrlsMiddleware": 990,
}

DOWNLOADER_MIDDLEWARES = {
    "newscrawler.middlewares.own_spiders.FailuresMiddleware": 10,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "newscrawler.middlewares.robots.RobotsMiddleware": 100,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "newscrawler.middlewares.retry.PausingRetryMiddleware": 550,
    "newscrawler.middlewares.issuers.MissingIssuerMiddleware": 560,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "newscrawler.middlewares.redirects.StubRefreshMiddleware": 580,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "newscrawler.middlewares.redirects.RefererKeepingRedirectMiddleware": 600,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "newscrawler.middlewares.cookies.OfflineCookiesMiddleware": 700,
    "newscrawler.middlewares.bans.BanMiddleware": 940,
    "newscrawler.middlewares.credentials.CredentialsMiddleware": 950,
}
# The last two are for repositories, and the maven_jars spider switches them on.
MAVEN_ENABLED = False
