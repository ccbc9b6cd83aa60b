"""When a bot that keeps wasting time is no longer asked. The referee and `verify` share this."""

from tourney.runs.record import FaultKind

STRIKES = 3


class Strikes:
    """One bot's timeouts and failed starts in a row, within one batch."""

    def __init__(self) -> None:
        self.count = 0

    @property
    def benched(self) -> bool:
        return self.count >= STRIKES

    def after_game(self, fault: FaultKind | None, failed_to_load: bool) -> None:
        self.count = self.count + 1 if failed_to_load or fault in ("timeout", "benched") else 0
