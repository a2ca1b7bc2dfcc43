"""How far a batch is from what its feed brought before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from math import exp

from crowdvoice.config.stages import CheckSettings
from crowdvoice.core.messages import listed
from crowdvoice.tasks.validation.profiles import (
    ITEM_ROWS,
    LANGUAGE_PREFIX,
    LANGUAGE_SAMPLE,
    OTHER_FEEDS,
    OTHER_ITEMS,
    WATCHED_FIELDS,
    Profile,
    Sums,
    added,
    combined,
)
from crowdvoice.tasks.validation.verdicts import Alert, BatchVerdict

HISTORY_ROWS, HISTORY_BATCHES = 2000, 20
# Only a field that at least this share of the rows had can go empty.
USUALLY_FILLED = 0.5
# A new item with this share of a batch may be unlike the others, so only its fields are judged.
LARGE_ITEM = 0.2
# With fewer rows, an item's own past says less than its feed's.
KNOWN_ITEM_ROWS = 5
# If more items moved, it is the feed that did.
MOST_ITEMS_NAMED = 3


@dataclass(frozen=True, order=True)
class Shift:
    size: float
    finding: str


Measure = Callable[[Profile, Profile], Shift | None]
# New rows, and earlier ones.
Comparisons = list[tuple[Profile, Profile]]


def _field_loss(batch: Profile, past: Profile) -> Shift | None:
    now, usual = _against_own_past(batch, past, judges_new_items=True)
    shares = {name: (now[name] / now["rows"], usual[name] / now["rows"]) for name in WATCHED_FIELDS}
    losses = [
        Shift(max(0, 1 - new / old), f"{name} is filled in {new:.0%} of rows, and was in {old:.0%}")
        for name, (new, old) in shares.items()
        if old >= USUALLY_FILLED
    ]
    return max(losses, default=None)


def _language_shift(batch: Profile, past: Profile) -> Shift | None:
    now, usual = map(_language_shares, _against_own_past(batch, past))
    if not (now and usual):
        return None
    gains = {name: share - usual.get(name, 0) for name, share in now.items()}
    name = max(gains, key=gains.__getitem__)
    finding = f"{now[name]:.0%} of the texts are {name}, and {usual.get(name, 0):.0%} were"
    return Shift(sum(gain for gain in gains.values() if gain > 0), finding)


def _length_ratio(batch: Profile, past: Profile) -> Shift | None:
    sides = _against_own_past(batch, past)
    if not all(each["texts"] for each in sides):
        return None
    new, old = (exp(each["log_length"] / each["texts"]) for each in sides)
    finding = f"a typical text has {new:,.0f} characters, and had {old:,.0f}"
    return Shift(max(new / old, old / new), finding)


def _rating_shift(batch: Profile, past: Profile) -> Shift | None:
    sides = _against_own_past(batch, past)
    if min(each["rated"] for each in sides) < batch.rows / 2:
        return None
    new, old = (each["rating_share"] / each["rated"] for each in sides)
    return Shift(abs(new - old), f"the mean rating is {new:.0%} of its scale, and was {old:.0%}")


def _against_own_past(
    batch: Profile, past: Profile, judges_new_items: bool = False
) -> tuple[Sums, Sums]:
    """The batch's sums, and what its items' own past predicts, so that their mix moves nothing.

    Both are empty if under half of the batch can be judged.
    """
    overall, now, usual = added(past.items.values()), [], []
    for item, sums in batch.items.items():
        own = past.items.get(item, {"rows": 0})
        is_known = item != OTHER_ITEMS and own["rows"] >= KNOWN_ITEM_ROWS
        is_large = item != OTHER_ITEMS and sums["rows"] >= LARGE_ITEM * batch.rows
        if is_known or judges_new_items or not is_large:
            model = own if is_known else overall
            now.append(sums)
            usual.append({name: n * sums["rows"] / model["rows"] for name, n in model.items()})
    if added(now)["rows"] < batch.rows / 2:
        now, usual = [], []
    return added(now), added(usual)


def _language_shares(sums: Sums) -> Sums:
    counts = {name: count for name, count in sums.items() if name.startswith(LANGUAGE_PREFIX)}
    return {name: count / sum(counts.values()) for name, count in counts.items()}


# Each check, the setting that limits it, and its measure. Only lost fields are a fault.
LOST_FIELDS = "fields_filled"
DRIFT_CHECKS: dict[str, tuple[str, Measure]] = {
    LOST_FIELDS: ("max_field_loss", _field_loss),
    "language_steady": ("max_language_shift", _language_shift),
    "length_steady": ("max_length_ratio", _length_ratio),
    "ratings_steady": ("max_rating_shift", _rating_shift),
}


def find_field_loss(
    profiles: Sequence[Profile], earlier: Sequence[BatchVerdict], limits: CheckSettings
) -> Shift | None:
    """The largest over the batch's feeds. A feed with too few rows has none."""
    losses = [
        Shift(loss.size, f"{profile.source} ({profile.domain}): {loss.finding}")
        for profile in profiles
        if (loss := _least(_field_loss, _comparisons(profile, earlier, limits.min_rows)))
    ]
    return max(losses, default=None)


def find_alerts(
    profiles: Sequence[Profile], earlier: Sequence[BatchVerdict], limits: CheckSettings
) -> list[Alert]:
    """For each item that moved, or else for the feed, with the items that moved it."""
    alerts = []
    for profile in profiles:
        pairs, place = (
            _comparisons(profile, earlier, limits.min_rows),
            f"{profile.source} ({profile.domain})",
        )
        for check, (setting, measure) in DRIFT_CHECKS.items():
            if check == LOST_FIELDS:
                continue
            limit, moved = getattr(limits, setting), _item_shifts(profile, measure, pairs)
            beyond = [item for item, shift in moved.items() if shift.size > limit]
            alone = [x for x in beyond if _is_judged_alone(x, check, pairs)]
            whole = _least(measure, pairs)
            if whole and whole.size > limit and not 0 < len(alone) <= MOST_ITEMS_NAMED:
                items = listed(
                    [profile.name_of(item) for item in beyond or _largest_items(profile)]
                )
                finding = (
                    f"New reviews from {place} differ: {whole.finding}."
                    + f" They are of {items}." * bool(items)
                )
                alerts.append(Alert(check=check, subject=place, finding=finding))
                continue
            for item in alone:
                name = profile.name_of(item)
                finding = f"New reviews of {name} from {place} differ: {moved[item].finding}."
                alerts.append(Alert(check=check, subject=f"{place} {item}", finding=finding))
    return alerts


def usual_text_share(profiles: Sequence[Profile], earlier: Sequence[BatchVerdict]) -> float | None:
    """Of the rows that the batch's feeds brought before, the share with a text."""
    feeds = {profile.feed for profile in profiles}
    past = (
        x for batch in reversed(earlier) if batch.passed for x in batch.profiles if x.feed in feeds
    )
    sums = added(own for profile in islice(past, HISTORY_BATCHES) for own in profile.items.values())
    return sums["texts"] / sums["rows"] if sums["rows"] else None


def _item_shifts(profile: Profile, measure: Measure, pairs: Comparisons) -> dict[str, Shift]:
    """The largest first."""
    shifts = {
        item: shift
        for item in profile.items
        if item != OTHER_ITEMS
        and (shift := _least(measure, [(now.of_item(item), past) for now, past in pairs]))
    }
    return dict(sorted(shifts.items(), key=lambda pair: -pair[1].size))


def _is_judged_alone(item: str, check: str, pairs: Comparisons) -> bool:
    """Languages are sampled over a whole batch, which says little of one item in a large one."""
    now, past = pairs[-1]
    is_sampled = (
        check == "language_steady"
        and now.items[item]["rows"] * LANGUAGE_SAMPLE < ITEM_ROWS * now.rows
    )
    return not is_sampled and min(now.of_item(item).rows, past.of_item(item).rows) >= ITEM_ROWS


def _largest_items(profile: Profile) -> list[str]:
    return sorted(
        profile.items.keys() - {OTHER_ITEMS}, key=lambda x: (-profile.items[x]["rows"], x)
    )


def _least(measure: Measure, pairs: Comparisons) -> Shift | None:
    shifts = [shift for pair in pairs if (shift := measure(*pair))]
    return min(shifts) if shifts and len(shifts) == len(pairs) else None


def _comparisons(profile: Profile, earlier: Sequence[BatchVerdict], min_rows: int) -> Comparisons:
    """A small batch is judged both alone and with those just before it, and the lesser counts.

    So a trickle cannot slip through, and a good batch does not fail for the bad ones before it.
    """
    recent, usual = [profile], list[Profile]()
    # The last released batch, then those before it.
    released: list[Profile] = []
    for batch in reversed(earlier):
        for past in (each for each in batch.profiles if each.feed == profile.feed):
            if batch.released or (released and batch.passed):
                released.append(past)
            if _rows(recent) < min_rows:
                recent.append(past)
            elif batch.passed:
                usual.append(past)
        if _rows(usual) >= HISTORY_ROWS:
            break
    if _rows(usual) < min_rows or profile.source == OTHER_FEEDS:
        return []
    # After a release, the feed may stay as it became, or go back to how it was.
    pasts = [combined(each) for each in (usual, released[:1], released[1:]) if each]
    return [(now, past) for now in (profile, combined(recent)) for past in pasts]


def _rows(profiles: list[Profile]) -> int:
    return sum(each.rows for each in profiles)
