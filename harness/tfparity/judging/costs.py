"""How many results of a default run a binding loses for each verb or capability that it lacks."""

from collections.abc import Collection, Iterator

from ..machine.tables import rows_by

TABLE = "verb-costs.tsv"
ANY_CASE = "*"  # in place of a verb


def _rows(verb: str) -> Iterator[tuple[set[str], int]]:
    for row in rows_by("verb", TABLE).get(verb, []):
        yield {*row["capabilities"].split()}, int(row["results"])


def cost_of_verb(verb: str, claimed: Collection[str]) -> int:
    """Among the cases that the binding could otherwise run."""
    return sum(results for needed, results in _rows(verb) if needed.issubset(claimed))


def cost_of_capability(capability: str) -> int:
    return sum(results for needed, results in _rows(ANY_CASE) if capability in needed)
