"""How a run differs from the one that it was made from, as data and in words."""

from typing import Any

import msgspec
from msgspec.structs import asdict

from tourney.log.manifest import EntrantInfo, Manifest, Parent
from tourney.text import join_words, pluralize, shorten


def compare_with_parent(
    child: Manifest, old: Manifest, run: str, seal: str, top: int | None
) -> Parent:
    """Return what `child` must record of its parent `old`. `--from` and `verify` share this."""
    before, after = ({bot.name: version_key(bot) for bot in m.entrants} for m in (old, child))
    added = after.keys() - before.keys()
    changed = {name for name in after.keys() & before.keys() if after[name] != before[name]}
    was, now = _plain_settings(old), _plain_settings(child)
    same_deals = not child.awaits_beacon and child.deal_seed == old.deal_seed
    earlier = old.parent
    late = added | changed | (after.keys() & (earlier.late if earlier else ()))
    extended = was["rounds"] != now["rounds"] or bool(earlier and earlier.extended)
    return Parent(
        run=run,
        seal=seal,
        added=tuple(sorted(added)),
        changed=tuple(sorted(changed)),
        removed=tuple(sorted(before.keys() - after.keys())),
        settings={name: (was[name], now[name]) for name in now if was[name] != now[name]},
        top=top,
        same_deals=same_deals,
        late=tuple(sorted(late)) if same_deals else (),
        extended=same_deals and extended,
    )


def version_key(entrant: EntrantInfo) -> bytes:
    """Return all that decides how a bot plays, as JSON, in which 1, 1.0 and true differ."""
    parts = [entrant.hash, entrant.built, entrant.entry, entrant.params]
    return msgspec.json.encode(parts, order="sorted")


def _plain_settings(manifest: Manifest) -> dict[str, Any]:
    settings: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(asdict(manifest.settings)))
    return settings | {"batch_rounds": manifest.schedule.batch_rounds}


def describe_changes(parent: Parent) -> list[str]:
    """Return sentences that say how a run differs from its parent."""
    deals = "the same deals" if parent.same_deals else "fresh deals"
    what = f"a final among the best {parent.top} of" if parent.top else "made from"
    lines = [f"This run is {what} the run with the seal {parent.seal}, on {deals}."]
    gone = [pluralize(len(parent.removed), "other bot")] if parent.top else parent.removed
    groups = {"Added": parent.added, "Changed": parent.changed}
    groups["No longer playing"] = parent.removed and tuple(gone)
    lines += [f"{title}: {join_words(names)}." for title, names in groups.items() if names]
    for name, (old, new) in parent.settings.items():
        if name != "batch_rounds":  # nobody sets it: it follows from the rounds
            lines.append(f"The setting {name} went from {_format(old)} to {_format(new)}.")
    return lines


def _format(value: object) -> str:
    if isinstance(value, dict):
        value = ", ".join(f"{key}={item}" for key, item in value.items())
    elif isinstance(value, list):
        value = join_words(value)
    return "none" if value in (None, "") else shorten(str(value), 80)


def fairness_warnings(parent: Parent) -> list[str]:
    """Return warnings about deals that were known in advance."""
    lines = []
    if parent.late:
        lines.append(
            f"{join_words(parent.late)} came or changed after the deals of this seed were first"
            " played, and so may have been written knowing the deals. A fresh seed rules that out."
        )
    if parent.extended:
        lines.append(
            "The number of rounds was changed after results were seen. Extending a run until a"
            " verdict appears voids its error rate: luck alone gives one sooner or later."
        )
    return lines
