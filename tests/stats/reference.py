"""Rewrites the expected values of estimates.json and agreement.json that depend on docs/methods.md.

It follows that page card by card, and shares no code with blindcode. It fits each population through
its dual with a general optimiser, and does not sum cards of like size.

    pip install numpy scipy && python tests/stats/reference.py
"""
from __future__ import annotations

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

Z = 1.959963984540054
Json = dict[str, Any]
Vector = NDArray[np.float64]


@dataclass
class Card:
    own: float
    others: float
    numerator: float
    denominator: float = 1.0


@dataclass
class Cell:
    cards: list[Card]
    unseen: float
    # The size of some unseen rows, and what one of them would account for as a card.
    described: list[tuple[float, float]] = field(default_factory=list)
    unlikely: float = 0.0

    def sampled(self) -> list[Card]:
        return [card for card in self.cards if card.others > 0]

    def missed(self) -> tuple[float, float]:
        largest = sorted(self.sampled(), key=lambda card: -card.others)[:3]
        return float(np.mean([card.own for card in largest])), float(np.mean([card.others for card in largest]))


def fit(cell: Cell, residuals: Vector, adverse: float, multiplier: float) -> tuple[float, float, float]:
    """The fitted cell's total, variance and third cumulant."""
    own, others = (np.array([getattr(card, part) for card in cell.sampled()]) for part in ("own", "others"))
    size, (missed_own, missed) = own + others, cell.missed()
    missed = max(missed, missed_own / 2)

    def factors(shift: float) -> Vector:
        return 1 / (1 + others * (shift + multiplier * residuals))

    def surplus(shift: float) -> float:
        return float(factors(shift) @ size - size.sum())

    pole = float(np.max(-1 / others - multiplier * residuals))
    shift = max(pole + 1e-13 * (1 + abs(pole)), -1 / missed - multiplier * adverse)
    if surplus(shift) > 0:
        shift = brentq(surplus, shift, -multiplier * residuals.min() + 1, xtol=1e-16, rtol=1e-14)
    counts = np.r_[factors(shift), max(0.0, -surplus(shift)) / (missed_own + missed)]
    seen = np.average(residuals, weights=counts[:-1] * others)
    displaced = min(1.0, counts[-1] * min(missed / others.sum(), 1 / len(others)))
    own, others, residuals = np.r_[own, missed_own], np.r_[others, missed], np.r_[residuals, adverse]
    apart = residuals - (seen + displaced * (adverse - seen))
    spread = counts * others * (others + own) * len(size) / max(1, len(size) - 1)
    return float(counts * (own + others) @ residuals), float(spread @ apart**2), float(spread * (others - own) @ apart**3)


def limit(cells: list[Cell], outcomes: list[tuple[float, float]], bound: float) -> float:
    cards = [card for cell in cells for card in cell.cards]
    whole = sum((card.own + card.others) * card.denominator for card in cards)
    estimate = sum((card.own + card.others) * card.numerator for card in cards) / whole
    sign, cells = 1 if bound < estimate else -1, [cell for cell in cells if cell.sampled()]
    count = sum(len(cell.sampled()) for cell in cells)

    def excess(value: float) -> float:
        adverse = min(sign * (top - value * bottom) for top, bottom in outcomes)
        total, sampled_total, least, residuals = abs(estimate - value) * whole, 0.0, 0.0, []
        for cell in cells:
            size = np.array([card.own + card.others for card in cell.sampled()])
            plain = np.array([sign * (card.numerator - value * card.denominator) for card in cell.sampled()])
            residuals.append(plain + min(1, cell.unlikely / size.sum()) * (adverse - plain))
            total -= size @ (plain - residuals[-1])
            sampled_total += size @ residuals[-1]
            least += size.sum() * min(adverse, residuals[-1].min())
        if total <= 1e-12 or sampled_total - least <= total * (1 + 1e-7):
            return float(total) if total > 1e-12 else -1.0

        def fitted(power: float) -> Vector:
            return np.sum([fit(cell, own, adverse, math.exp(power)) for cell, own in zip(cells, residuals)], axis=0)

        _, variance, third = fitted(brentq(lambda power: sampled_total - fitted(power)[0] - total, -40, 20))
        deviation = math.sqrt(variance * (1 - 1 / count))
        return float(total - max(Z * deviation, 1.5 * deviation + 2 / 3 * third / variance))

    if not cells or abs(bound - estimate) < 1e-12:
        return estimate
    near, far = estimate + 1e-4 * (bound - estimate), bound - 1e-5 * (bound - estimate)
    return bound if excess(far) < 0 else float(brentq(excess, near, far))


def join_thin(cells: list[Cell], fewest: int) -> list[Cell]:
    thin = [cell for cell in cells if cell.unseen > 0 and len(cell.sampled()) < fewest]
    kept = [cell for cell in cells if not any(cell is other for other in thin)]
    hosts = [cell for cell in kept if cell.unseen > 0]
    if thin and hosts and sum(len(cell.sampled()) for cell in thin) < fewest:
        thin.append(max(reversed(hosts), key=lambda cell: len(cell.cards)))
        kept = [cell for cell in kept if cell is not thin[-1]]
    joined = Cell(sum((cell.cards for cell in thin), []), sum(cell.unseen for cell in thin), sum((cell.described for cell in thin), []))
    return kept + [joined] * bool(thin)


def cells_of(case: Json, only: str | None) -> list[Cell]:
    """The weighted cards of the case's domain, in every stratum or in `only` one."""
    frame = {name: np.array(column) for name, column in case["frame"].items()}
    weight, by_weight, is_pps = frame["weight"].astype(float), case["by"] == "token", case["design"] != "stratified"
    size, mean = weight if by_weight else np.ones(len(weight)), weight.mean()
    outwards = 0 if by_weight == is_pps else 1 if by_weight else -1
    band = sum((weight / mean) ** outwards > 5.0**step for step in range(1, 5 if by_weight else 4))
    inside = frame["domain"] == case["domain"] if case["domain"] else np.ones(len(weight), bool)
    classes = frame["rule"] if case["poststratify"] else np.zeros(len(weight))
    scores = {card["index"]: card["score"] for card in case["sample"]}
    certain: list[Cell] = []
    pools: list[list[Cell]] = []
    for name in [only] if only else sorted(set(frame["stratum"])):
        rows = frame["stratum"] == name
        drawn = [card for card in case["sample"] if rows[card["index"]]]
        per_weight = sum(card["hits"] for card in drawn) / weight[rows].sum()

        def chance(of_weight: float) -> float:
            return min(1.0, per_weight * of_weight if is_pps and len(drawn) < rows.sum() else len(drawn) / rows.sum())

        sure = [card["index"] for card in drawn if chance(weight[card["index"]]) >= 1 - 1e-9]
        rest = [card["index"] for card in drawn if card["index"] not in sure]
        coded = [row for row in rest if scores[row] is not None]
        rate = len(coded) / len(rest) if rest else 1.0
        certain.append(Cell([Card(size[row], 0, scores[row]) for row in sure if inside[row]], 0))
        pools.append([])
        for kind in sorted(set(classes[rows])):
            block = rows & inside & (classes == kind)
            unseen = block & ~np.isin(np.arange(len(weight)), sure + coded)
            by_band = [size[unseen & (band == step)].sum() for step in range(5)]
            members = [row for row in coded if block[row]]
            others = [size[row] / (chance(weight[row]) * rate) - size[row] for row in members]
            others = [min(own, by_band[band[row]]) if band[row] else own for row, own in zip(members, others)]
            cell = Cell([Card(size[row], own, scores[row]) for row, own in zip(members, others)], sum(by_band))
            short = by_band[0] - sum(own for row, own in zip(members, others) if band[row] == 0)
            for amount, steps in [(by_band[step], step + 0.5) for step in range(1, 5)] + [(short, 1.0)]:
                typical = mean * 5.0 ** (outwards * steps)
                typical = min(typical, amount) if by_weight else typical
                if outwards and amount > 1e-9:
                    cell.described.append((amount, (typical if by_weight else 1) / (chance(typical) * rate)))
            pools[-1].append(cell)
    pools = [sum(pools, [])] if case["domain"] else pools
    cells = join_thin(certain + [cell for pool in pools for cell in join_thin(pool, 5)], 2)
    for cell in cells:
        stood_for = sum(card.others for card in cell.cards)
        for card in cell.sampled():
            card.others *= cell.unseen / stood_for
    larger = [(card - cell.missed()[1], amount, card, cell) for cell in cells if cell.sampled() for amount, card in cell.described]
    hits = 3.0
    for excess, amount, card, cell in sorted(larger, key=lambda rows: -rows[0]):
        amount = min(amount, hits * card) if excess > 0 else 0
        cell.unlikely += amount * min(1, 2 * excess / card)
        hits -= amount / card
    return cells


def share(cells: list[Cell]) -> tuple[float, float, float]:
    cards = [card for cell in cells for card in cell.cards]
    whole, known = sum(card.own + card.others for card in cards), sum(card.own * card.numerator for card in cards)
    bounds = known / whole, (known + sum(cell.unseen for cell in cells)) / whole
    low, high = (limit(cells, [(0, 1), (1, 1), (0, 0)], bound) for bound in bounds)
    return sum((card.own + card.others) * card.numerator for card in cards) / whole, low, high


def estimates(case: Json) -> dict[str, float]:
    found: dict[str, float] = {}
    given, expected = case["input"], case["expected"]
    if expected["reported_estimate"]["value"] is None:
        return found
    if case["id"] == "published-pps-160":
        # The population was not published, so each hit is a draw of its own.
        cells = [Cell([Card(0, 1, card["score"]) for card in given["sample"]], 160)]
    else:
        cells = cells_of(given, None)
    found["reported_estimate"], found["reported_lo"], found["reported_hi"] = share(cells)
    strata = given["frame"]["stratum"]
    for prefix, suffix, only in [("total", "", None)] + [("stratum_total", f":{name}", name) for name in set(strata)]:
        if f"{prefix}_lo{suffix}" in expected:
            rows, cells = strata.count(only) if only else len(strata), cells_of(given, only)
            known = sum(card.numerator for cell in cells for card in cell.cards)
            _, low, high = share(cells)
            found[f"{prefix}_lo{suffix}"] = max(known, math.floor(rows * low + 1e-7))
            found[f"{prefix}_hi{suffix}"] = min(known + sum(cell.unseen for cell in cells), math.ceil(rows * high - 1e-7))
    return found


def agreement(case: Json) -> dict[str, float]:
    """Cohen's limits, and Fleiss's and Gwet's coefficients on the cards with two or more answers."""
    found: dict[str, float] = {}
    options, ratings = case["input"]["categories"], case["input"]["ratings"]
    if "cohen_kappa_lo" in case["expected"]:
        pairs = [(options.index(a), options.index(b)) for a, b in ratings if None not in (a, b)]
        first, second = (np.bincount(side, minlength=len(options)) / len(pairs) for side in zip(*pairs))

        def outcome(a: int, b: int) -> tuple[float, float]:
            by_chance = (1 - second[a]) + (1 - first[b]) - (1 - first @ second)
            return by_chance - (a != b), by_chance

        common, rival = np.argsort(first + second, kind="stable")[::-1][:2]
        outcomes = [outcome(a, b) for a in (common, rival) for b in (common, rival)]
        cells = [Cell([Card(0, 1, *outcome(a, b)) for a, b in pairs], len(pairs))]
        found["cohen_kappa_lo"], found["cohen_kappa_hi"] = (limit(cells, outcomes, bound) for bound in (-1.0, 1.0))
    if case["input"]["level"] != "multilabel" and any(None in card for card in ratings):
        votes = np.array([[card.count(option) for option in options] for card in ratings], float)
        votes = votes[votes.sum(1) > 1]
        raters = votes.sum(1)
        agree, rates = (votes * (votes - 1)).sum(1) / (raters * (raters - 1)), votes / raters[:, None]
        overall = rates.mean(0)
        found["fleiss_kappa"] = (agree.mean() - overall @ overall) / (1 - overall @ overall)
        by_card = rates @ (1 - overall) / (len(options) - 1)
        chance = by_card.mean()
        found["ac1"] = (agree.mean() - chance) / (1 - chance)
        influence = (agree - chance - 2 * (1 - found["ac1"]) * (by_card - chance)) / (1 - chance)
        found["ac1_se"] = influence.std(ddof=1) / math.sqrt(len(votes))
    return found


def main() -> None:
    for name, compute in [("estimates.json", estimates), ("agreement.json", agreement)]:
        path = Path(__file__).with_name(name)
        cases = json.loads(path.read_text())
        for case in cases:
            for key, value in compute(case).items():
                # Summing cards of like size moves a limit slightly.
                slack = {"abs_tol": 1e-3 if key.startswith("reported") else 1e-6} if key.endswith(("_lo", "_hi")) else {}
                case["expected"][key] = {"value": float(value), **slack}
                case["sources"] = sorted({*case["sources"], "reference.py"})
        path.write_text("[\n" + ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases) + "\n]\n")


if __name__ == "__main__":
    main()
