"""The axis of a plot of times or of their ratios."""

import math

_SMALLEST, _LARGEST = 1e-12, 1e12
_MOST_TICKS = 6


class Scale:
    """Logarithmic, so that a change of 20% is as long at one end as at the other."""

    def __init__(self, low: float, high: float) -> None:
        self.low = min(max(low, _SMALLEST), _LARGEST)
        self.high = min(max(high, self.low * 1.1), _LARGEST * 10)

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def place(self, value: float) -> float:
        """From 0 to 100. What is off the scale stands at its end."""
        inside = min(max(value, self.low), self.high)
        return round(100 * math.log(inside / self.low, self.high / self.low), 2)

    @property
    def ticks(self) -> list[float]:
        """Round values, as many as can be read."""
        first, last = math.floor(math.log10(self.low)), math.ceil(math.log10(self.high))
        powers = range(first, last + 1)
        choices = []
        if self.high / self.low < 3:  # equal steps are then nearly equal lengths
            for step in (digit * 10.0**p for p in range(first - 2, last) for digit in (1, 2, 5)):
                multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
                choices.append([step * multiple for multiple in multiples])
        for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)):
            choices.append([digit * 10.0**p for p in powers for digit in digits])
        choices += [[10.0**p for p in powers if p % every == 0] for every in (1, 2, 5)]
        inside = ([tick for tick in ticks if tick in self] for ticks in choices)
        return next(ticks for ticks in inside if len(ticks) <= _MOST_TICKS)
