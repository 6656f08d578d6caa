"""The file that one of the notices has."""

TIMETABLE = ("Winter timetable", "The Puffin sails at 7:15 and 16:40.", "No crossings on Hogmanay.")


def pdf(*lines: str) -> bytes:
    """One page of plain ASCII text."""
    drawing = " ".join(["BT /F 14 Tf 20 TL 60 780 Td", *(f"({line}) '" for line in lines), "ET"])
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    parts = (
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Count 1 /Kids [3 0 R] /MediaBox [0 0 595 842] >>",
        f"<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources {font} >>",
        f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
    )
    file, places = "%PDF-1.4\n", ["0000000000 65535 f \n"]
    for number, part in enumerate(parts, 1):
        places.append(f"{len(file):010} 00000 n \n")
        file += f"{number} 0 obj\n{part}\nendobj\n"
    index = f"xref\n0 {len(places)}\n{''.join(places)}"
    trailer = f"trailer\n<< /Size {len(places)} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return (file + index + trailer).encode("ascii")
