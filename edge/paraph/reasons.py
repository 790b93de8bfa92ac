"""Why a verdict or a warning was given: a code for programs, which never changes, and a sentence for people."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    code: str
    message: str

    def __str__(self) -> str:
        return self.message

    @property
    def clause(self) -> str:
        """The first sentence, to follow a colon."""
        return f"{self.message[0].lower()}{self.message[1:].split('. ')[0].rstrip('.')}."


MATCHES = Reason("matches", "The signature agrees with the specimens.")
UNCERTAIN = Reason("uncertain", "The signature is like the specimens, but not enough to accept. Compare them by eye.")
DIFFERS = Reason("differs", "The signature is not like the specimens.")
COPY = Reason(
    "copy_of_specimen",
    "This is a copy of an enrolled specimen: nobody signs twice alike. Ask the customer to sign in front of you.",
)
FEW_SPECIMENS = Reason("few_specimens", "Few specimens are on file; with six or more, fewer checks need a person.")
PROPORTIONS = Reason("proportions_differ", "It is wider or narrower for its height than the specimens.")
LESS_WRITING = Reason("strokes_missing", "It has less writing in it than the specimens.")
MORE_WRITING = Reason("strokes_added", "It has more writing in it than the specimens.")
DEPARTURES = tuple(
    Reason(f"departs_{part}", f"The {part} part departs most from the writer's habit.")
    for part in ("left", "middle", "right")
)

NO_SIGNATURE = Reason("no_signature", "No signature can be seen. Lay the signed paper face up and try again.")
EMPTY_BOX = Reason("empty_box", "The signature box is empty. Ask the customer to sign inside it.")
SMUDGE = Reason("smudge", "There is only a dot, a line or a smudge. Ask the customer to sign in full.")
BLURRED = Reason("blurred", "The picture is blurred. Lay the paper flat, keep it still and check the focus.")
GLARE = Reason("glare", "Glare hides part of the signature. Move the lamp or the paper.")
TOO_SMALL = Reason("too_small", "The signature is too small in the picture. Come closer or scan at 300 dpi.")
CUT_OFF = Reason("cut_off", "The signature runs out of the picture. Move the paper so that all of it shows.")
ZONE_NEEDED = Reason(
    "zone_needed",
    "The page has other writing on it. Say where the signature is (--zone), or register the form.",
)
SEVERAL = Reason("several_signatures", "The page holds several signatures. Say which to check (--zone).")
