"""The study of radiomic robustness in mammography, from pixels to its test, on synthetic images.

Its own images are private, so the comparison with its figures is qualitative and none is judged.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from radcheck.radiomics.ranking import Ranking, rank_features
from radcheck.reference.arrays import Floats, count, number
from radcheck.reference.imaging import Lattice, lattice_features
from radcheck.reference.parallel import Progress, run_each
from radcheck.simulate import mammograms
from radcheck.simulate.mammograms import PHANTOM_SETTINGS, PIXEL_MM, Breast, expose
from radcheck.studies.comparison import Comparison, Reproduction, Section

_BINS, _CONTROLS, _IMAGES_IN_A_JOB = 16, 4, 32
_PUBLISHED = {
    "features": 341, "women": 997, "women_in_window": 552, "images_in_window": 970,
    "phantom_images": 12, "iav.median": 0.12, "iav.mean": 0.20, "iav.max": 1.85,
    "iwv.median": 0.09, "iwv.mean": 0.10, "iwv.max": 0.4, "robust": 158, "after_pruning": 109,
    "cmv.A": 0.089, "cmv.B": 0.16, "cmv.C": 0.30, "cmv.D": 0.97,
    "auc.A": 0.59, "auc.B": 0.56, "auc.C": 0.56, "auc.D": 0.54,
    "gain.A": 0.045, "gain.B": 0.018, "gain.C": 0.022,
    "mixed_model.se": 0.004, "mixed_model.partition_sd": 0.004,
}  # fmt: skip
_NOTES = {
    "mixed_model.p": "Published as below 0.005. This test usually gives that with no signal.",
    "shuffles.p": "The test to use: the outcome is shuffled within matched sets.",
}
Scan = tuple[dict[str, Any], Floats]


def reproduce(
    *,
    signal: float = 0.5,
    women: int = 997,
    cases: int = 115,
    shuffles: int = 199,
    seed: int = 0,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Reproduction:
    """`signal` is how many SDs denser and coarser the cases' tissue is. At 0 there is none."""
    streams = np.random.default_rng(seed).spawn(3)
    phantom = Breast().tissue(streams[0])
    scans = {
        "phantom": [
            ({"kv": kv, "mas": mas}, expose(phantom, Breast.thickness, kv, mas, streams[0]))
            for kv, mas in PHANTOM_SETTINGS * 2
        ],
        "clinical": list(_screening(count("women", women, 20), streams[1])),
        "cases": list(_matched(count("cases", cases, 10), number("signal", signal), streams[2])),
    }
    tables = {name: _measured(each, n_jobs, progress) for name, each in scans.items()}
    ranking = rank_features(
        tables["clinical"],
        subject="woman",
        side="side",
        thickness="thickness",
        phantom=tables["phantom"],
        settings=["kv", "mas"],
        min_icc=0,  # The paper judges by CMV alone.
        cases=tables["cases"],
        outcome="case",
        matched_set="set",
        shuffles=shuffles,
        seed=seed,
        progress=progress,
    )
    sections = [
        Section(
            f"{title}, on synthetic images",
            "",
            [_beside(key, each) for key, each in figures.items()],
        )
        for title, figures in {
            "Robustness": _of_robustness(ranking),
            "Cases and controls": _of_models(ranking),
        }.items()
    ]
    legend = (
        f"Every image is synthetic, with a planted signal of {signal:g} SD. The paper's images are "
        "private, so its figures are a qualitative comparison, and none is judged."
    )
    return Reproduction(
        "mammography", legend, sections, lambda: _draw(ranking, seed), synthetic=True
    )


def _scan(breast: Breast, rng: Generator, **about: Any) -> Scan:
    tissue = breast.tissue(rng)
    kv, mas = mammograms.automatic_exposure(breast, tissue, rng)
    about |= {"thickness": round(breast.thickness), "kv": kv, "mas": mas}
    return about, expose(tissue, breast.thickness, kv, mas, rng)


def _screening(women: int, rng: Generator) -> Iterator[Scan]:
    for woman in range(women):
        for side, breast in zip("LR", mammograms.draw_woman(rng.uniform(40, 75), rng), strict=True):
            yield _scan(breast, rng, woman=f"synthetic_{woman}", side=side)


def _matched(cases: int, signal: float, rng: Generator) -> Iterator[Scan]:
    for matched_set, age in enumerate(rng.uniform(40, 75, cases)):
        for is_case in [1] + [0] * _CONTROLS:
            breast, _ = mammograms.draw_woman(age, rng, signal * is_case)
            yield _scan(breast, rng, set=matched_set, case=is_case)


def _lattice(image: Floats) -> Lattice:
    return lattice_features(image, np.ones(image.shape, bool), PIXEL_MM, bins=_BINS)


def _means(images: list[Floats]) -> pd.DataFrame:
    # Windows are independent of each other, so a column of images is one lattice.
    lattice = _lattice(np.vstack(images))
    return pd.DataFrame(
        lattice.values.reshape(len(images), -1, len(lattice.names)).mean(axis=1),
        columns=lattice.names,
    )


def _measured(scans: list[Scan], n_jobs: int, progress: Progress | None) -> pd.DataFrame:
    about, images = map(list, zip(*scans, strict=True))
    jobs = [images[at : at + _IMAGES_IN_A_JOB] for at in range(0, len(images), _IMAGES_IN_A_JOB)]
    features = pd.concat(run_each(_means, jobs, n_jobs, progress), ignore_index=True)
    return pd.concat([pd.DataFrame(about), features], axis=1)


def _of_robustness(ranking: Ranking) -> dict[str, float]:
    table, counts = ranking.table, ranking.counts
    return {
        "features": len(table) + len(ranking.unranked),
        "without_spread": len(ranking.unranked),
        "women": counts["images"] // 2,
        "women_in_window": counts["pairs"],
        "images_in_window": counts["images_in_window"],
        "phantom_images": counts["phantom_rows"],
        **{
            f"{m}.{how}": float(table[m].agg(how))
            for m in ("iav", "iwv")
            for how in ("median", "mean", "max")
        },
        "robust": len(ranking.robust),
        "after_pruning": table["pruned"].isna().sum(),
        **{f"cmv.{name}": mean for name, mean in table.groupby("class")["cmv"].mean().items()},
    }


def _of_models(ranking: Ranking) -> dict[str, float]:
    if (evaluation := ranking.evaluation) is None:
        return {}
    table, published = evaluation.to_frame(), evaluation.published
    return {
        **{
            f"{column}.{name}": value
            for column in ("auc", "chance_low", "chance_high", "gain")
            for name, value in table[column].dropna().items()
        },
        "mixed_model.se": published.se,
        "mixed_model.partition_sd": published.partition_sd,
        "mixed_model.p": published.p,
        "shuffles.p": evaluation.p,
    }


def _beside(key: str, value: float) -> Comparison:
    return Comparison(key, key, _PUBLISHED.get(key), float(value), None, note=_NOTES.get(key))


def _draw(ranking: Ranking, seed: int) -> dict[str, Any]:
    from radcheck import plots

    rng = np.random.default_rng(seed)
    tissue = Breast().tissue(rng, pixels=192)
    lattices = {
        f"{kv} kV, {mas} mAs": _lattice(expose(tissue, Breast.thickness, kv, mas, rng))
        for kv, mas in (PHANTOM_SETTINGS[at] for at in (0, 2, 5))
    }
    figures = {
        "variation": plots.variation(ranking.table),
        "robust-feature": plots.heat_maps(lattices, ranking.table.index[0]),
        "fragile-feature": plots.heat_maps(lattices, ranking.table.index[-1]),
    }
    figures |= {"classes": plots.class_aucs(ranking.evaluation)} if ranking.evaluation else {}
    for figure in figures.values():
        figure.suptitle("Synthetic images", fontsize="small", color="grey")
    return figures
