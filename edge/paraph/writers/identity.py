"""Writer IDs: any reasonable text, in any script."""

import unicodedata

from paraph.errors import InvalidValueError

LONGEST_ID = 128
# Direction marks and zero-width spaces come along unseen when text is pasted.
_UNSEEN = dict.fromkeys([0x061C, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF])


def normalised_id(text: str, what: str = "A writer ID") -> str:
    """The one spelling of an ID. Case and leading zeros count; outer spaces and how an accent was typed do not."""
    cleaned = unicodedata.normalize("NFC", text[: 8 * LONGEST_ID].translate(_UNSEEN)).strip()
    if not cleaned:
        raise InvalidValueError(f"{what} cannot be empty.")
    if len(cleaned) > LONGEST_ID or len(text) > 8 * LONGEST_ID:
        raise InvalidValueError(f"{what} may have at most {LONGEST_ID} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in cleaned):
        raise InvalidValueError(f"{what} must be one line of plain text, not {cleaned!r}.")
    return cleaned
