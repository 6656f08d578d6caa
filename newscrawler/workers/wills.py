"""What a worker is to do if its crawl dies. A crawl that ends well kills its workers first."""

from collections import deque
from collections.abc import Callable

# Only the latest, since the crawl has long dealt with the others itself.
left: deque[Callable[[], object]] = deque(maxlen=16)
leave = left.append
