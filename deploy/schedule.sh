#!/bin/sh
# Copy to /etc/scrapyd/schedule.sh to start a watch whenever Scrapyd starts.
# The login goes through a pipe, since other users can read a command line, and past any proxy.
printf '%s:%s\n' "$SCRAPYD_USERNAME" "$SCRAPYD_PASSWORD" | sed 's/["\\]/\\&/g; s/.*/user = "&"/' |
    curl --disable --config - --noproxy '*' --silent --show-error \
        --retry 15 --retry-delay 2 --retry-connrefused \
        http://127.0.0.1:6800/schedule.json -d project=newscrawler -d spider=news -d watch=true
