"""Two weeks of routine harbour notices, so that the monitor's chart has something to show."""

from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

COUNT = 48
_DAYS = 13
_BOATS = ("Puffin", "Second Thoughts", "Slow Coach", "Marmalade", "Good Enough", "Teapot")
_CARGOES = ("turnips", "deckchairs", "library books", "rope")
_PLACES = ("Near Island", "Far Island")


def notices() -> Iterator[dict[str, Any]]:
    """Rows like those of stories.toml, newest first."""
    random = Random(7)
    trips = random.sample(list(product(_BOATS, _CARGOES, _PLACES)), COUNT)
    ages = sorted(round(90 + _DAYS * 1440 * random.random() ** 1.2) for _ in trips)
    for number, ((boat, cargo, place), age) in enumerate(zip(trips, ages, strict=True)):
        crates, berth = random.randint(12, 90), random.randint(1, 6)
        yield {
            "slug": f"arrival-{500 - number}",
            "title": f"The {boat} lands {crates} crates of {cargo} from {place}",
            "desk": "Shipping Desk",
            "minutes_ago": age,
            "file": None if number else "winter-timetable.pdf",
            "text": (
                f"The {boat} tied up at berth {berth} after a calm crossing from {place}, "
                f"with {crates} crates of {cargo} on deck and nothing else to declare.\n\n"
                "Unloading will take most of the day, the harbour office said, and the crane "
                "may not be borrowed for other purposes until it is done.\n\n"
                f"She sails for {place} again on the next tide, and has room for parcels."
            ),
        }
