from newscrawler.errors import LED_AWAY, Failed
from newscrawler.frontier.removals import says_it_is_gone


def test_a_page_that_only_sends_the_browser_back_says_that_its_story_is_gone():
    assert says_it_is_gone(Failed(LED_AWAY), None, is_read_alike=True)
    assert not says_it_is_gone(Failed("HTTP 503", 503), None, is_read_alike=True)
