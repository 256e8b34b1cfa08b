"""Writes fixtures/verb-costs.tsv, from a default run of the reference binding. It takes a minute.

python scripts/count_verb_costs.py
"""

import sys
from collections import Counter
from pathlib import Path

from tfparity.contract.messages import VERBS
from tfparity.judging.case import Body
from tfparity.judging.costs import ANY_CASE, TABLE
from tfparity.judging.definition import Definition
from tfparity.plugin.launching import run_pytest
from tfparity.results.case import Case
from tfparity.running.run import Run
from tfparity.settings import Settings

HEADING = """\
# How many results on cpu and emulated-gpu need a verb, by the capabilities that they need too.
# The verb * counts every result. Cases of c-api are left out.
# scripts/count_verb_costs.py writes this file.
verb\tcapabilities\tresults
"""


class CountingRun(Run):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.counts = Counter[tuple[str, str]]()

    def run_case(self, definition: Definition, body: Body) -> Case:
        case = super().run_case(definition, body)
        connection = self.testbed.targets[definition.profile].worker.connection
        assert connection
        verbs = {step.request.verb for step in connection.program.steps if not step.is_optional}
        needed = {*definition.capabilities, *(VERBS[verb].capability for verb in verbs)}
        if definition.through_wrappers:  # without them, it runs its ops by name
            needed.discard("wrappers")
        needed.discard("tensors")
        # The cases of `one_mode` use a graph in a binding that is not eager.
        has_either_mode = needed == {"handles", "ops"}
        if "c-api" not in needed:
            self.counts[ANY_CASE, "ops" if has_either_mode else " ".join(sorted(needed))] += 1
            needed |= {"eager"} if has_either_mode else set()
            self.counts.update((verb, " ".join(sorted(needed))) for verb in verbs)
        return case


def main() -> None:
    with CountingRun(Settings(devices=("cpu", "emulated-gpu"))) as run:
        run.launch()
        run_pytest([run])
    if run.problem or any(case.is_failure for case in run.report.cases):
        sys.exit(run.problem or "Some cases failed, so their verbs are not all known.")
    rows = (f"{verb}\t{needed}\t{n}\n" for (verb, needed), n in sorted(run.counts.items()))
    (Path(__file__).parent.parent / "fixtures" / TABLE).write_text(HEADING + "".join(rows))


if __name__ == "__main__":
    main()
