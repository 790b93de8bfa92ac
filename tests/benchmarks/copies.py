"""How many copies of a specimen are missed, and how many fresh signings are taken for copies.

    python -m tests.benchmarks.copies [CORPORA]

Each writer has 8 specimens, of which two are copied in each way. The default is the test corpora.
"""

import sys
from collections import Counter
from pathlib import Path

import paraph
from paraph.evaluation.corpus import corpora_in
from paraph.evaluation.running import in_parallel
from paraph.evaluation.trials import Reader, seeded
from paraph.imaging.loader import load
from tests.copying import COPIES
from tests.support import codes

TEST = Path(__file__).resolve().parents[3] / "shared/signatures/test"


def outcomes(writer):
    usable = [path for path, _ in Reader().usable(writer.genuine)]
    order = [usable[index] for index in seeded(writer.corpus, writer.name).permutation(len(usable))]
    try:
        model = paraph.enrol(order[:8])
    except paraph.EnrolmentError:
        return []
    questioned = [("fresh signings", path) for path in order[8:]]
    questioned += [(way, copied(load(path).grey)) for path in order[:2] for way, copied in COPIES.items()]
    verdicts = [(way, paraph.verify(model, picture, risk="lenient")) for way, picture in questioned]
    return [(way, "copy" if "copy_of_specimen" in codes(it.reasons) else it.decision) for way, it in verdicts]


def main():
    writers = [writer for corpus in corpora_in(sys.argv[1] if sys.argv[1:] else TEST).values() for writer in corpus]
    counts = Counter(outcome for own in in_parallel(outcomes, writers, None) for outcome in own)
    ends = "copy", "recapture", "reject", "review", "accept"
    print(f"{'at lenient':22}", *(f"{end:>9}" for end in ends))
    for way in (*COPIES, "fresh signings"):
        print(f"{way:22}", *(f"{counts[way, end]:9}" for end in ends))


if __name__ == "__main__":
    main()
