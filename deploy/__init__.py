"""Files for running newscrawler under Scrapyd. docs/deploying.md explains them."""
