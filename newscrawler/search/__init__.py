"""Find articles: ranked search, lists by publication or by arrival, and the index behind them.

`queries` only reads, and is complete however far the index is behind. `index` catches up.
"""
