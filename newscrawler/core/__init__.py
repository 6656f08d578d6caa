"""What every other folder shares: models, URLs, dates, locales, seeds and markup."""
