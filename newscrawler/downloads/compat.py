"""Every private name of Scrapy's and Twisted's that the project needs."""

import sys

from scrapy.core.downloader import Downloader


def skip_download_delays(downloader: Downloader) -> None:
    """For a stop, which requests that wait out DOWNLOAD_DELAY would hold up, one delay each."""
    downloader._delay = 0
    for slot in downloader.slots.values():
        slot.delay, slot.concurrency = 0, sys.maxsize
        slot.close()
        downloader._process_queue(slot)
