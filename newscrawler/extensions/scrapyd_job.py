"""What a crawl does differently as a job of Scrapyd's: its log has to tell the whole story."""

import logging
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

import newscrawler
from newscrawler.core.redaction import shown_setting, without_login
from newscrawler.extensions.config import data_dir, images_store

logger = logging.getLogger(__name__)

# Where newscrawler was imported from: a folder, or the egg.
_HOME = Path(newscrawler.__file__).parent.parent
_COMMAND_LINE = SETTINGS_PRIORITIES["cmdline"]


def is_job(arguments: Mapping[str, str]) -> bool:
    return "_job" in arguments


def print_into_log(settings: BaseSettings) -> None:
    """Or a report, or the sentence that a run ends with, would go to the daemon's own log."""
    if file := settings["LOG_FILE"]:
        settings.set("LOG_FILE_APPEND", True, "cmdline")
        # A file that cannot be written is refused with the other settings.
        with suppress(OSError), Path(file).open("ab") as log:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(log.fileno(), stream.fileno())


def introduce(settings: BaseSettings, seeds: str) -> None:
    print(
        f"newscrawler {newscrawler.__version__} from {_HOME}",
        f"Seeds     {seeds}",
        f"Data      {data_dir(settings)}",
        f"Pictures  {without_login(images_store(settings))}",
        sep="\n",
        file=sys.stderr,
    )
    eggs = [path for path in sys.path if path.endswith(".egg")]
    if eggs and _HOME.suffix != ".egg":
        logger.warning(
            "The copy in %s runs in place of the deployed %s: uninstall it, "
            "and start Scrapyd outside the project's folder.",
            *(_HOME, eggs[0]),
        )
    for name, value in settings.items():
        if settings.getpriority(name) == _COMMAND_LINE and shown_setting(name, value) != value:
            logger.warning(
                "Scrapyd has copied %s, which was scheduled with this job, into its own log: "
                "put secrets in Scrapyd's environment instead.",
                name,
            )
