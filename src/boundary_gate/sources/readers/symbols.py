"""The Symbol font, in which the code of "m" draws a µ."""

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_GREEK = "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
_SIGNS = {
    0x2D: "−", 0x40: "≅", 0x7E: "~", 0xA0: "€", 0xA2: "′", 0xA3: "≤", 0xA4: "/", 0xA5: "∞", 0xAC: "←", 0xAD: "↑",
    0xAE: "→", 0xAF: "↓", 0xB0: "°", 0xB1: "±", 0xB2: "″", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xB8: "÷", 0xB9: "≠",
    0xBB: "≈", 0xD7: "·",
}  # fmt: skip
_CODES = {code: chr(code) for code in range(0x20, 0x7F)} | dict(zip(map(ord, _LETTERS), _GREEK, strict=True)) | _SIGNS
# Word stores the same codes in the private-use area too.
_PRIVATE = {0xF000 + code: shown for code, shown in _CODES.items()}
_ALL = _CODES | _PRIVATE


def in_symbol_font(text: str) -> str:
    """What the text shows."""
    return text.translate(_ALL)
