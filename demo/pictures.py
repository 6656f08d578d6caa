"""The site's pictures, drawn on the spot."""

from io import BytesIO
from random import Random

from PIL import Image, ImageDraw


def draw(scene: str, name: str) -> bytes:
    """A PNG of a boat, a lighthouse or hills. The name decides the sky and the sun."""
    random = Random(name)
    image = Image.new("RGB", (640, 360), (random.randint(150, 230), 215, 240))
    pen = ImageDraw.Draw(image)
    pen.circle((random.randint(60, 580), 70), 32, "gold")
    pen.rectangle((0, 260, 640, 360), "steelblue")
    if scene == "boat":
        pen.polygon([(200, 240), (440, 240), (400, 290), (240, 290)], "saddlebrown")
        pen.polygon([(320, 80), (320, 232), (420, 232)], "white")
        pen.polygon([(310, 120), (310, 232), (230, 232)], "ivory")
    elif scene == "lighthouse":
        pen.ellipse((220, 245, 420, 305), "dimgray")
        for band, top in enumerate(range(110, 260, 30)):
            pen.rectangle((295, top, 345, top + 30), "white" if band % 2 else "firebrick")
        pen.rectangle((303, 85, 337, 110), "yellow")
        pen.polygon([(290, 85), (350, 85), (320, 60)], "black")
    else:
        for middle, shade in ((130, "seagreen"), (510, "olivedrab"), (320, "darkgreen")):
            top = random.randint(90, 160)
            pen.polygon([(middle - 190, 260), (middle, top), (middle + 190, 260)], shade)
    file = BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
