"""Genes' binned levels with a known mean curve, where methylated genes have fewer CpGs."""

from typing import NamedTuple

import numpy as np

from cpgkit.survey.layout import BinLayout

LAYOUT = BinLayout(2000, 100, 40)


class Scene(NamedTuple):
    """Densities are CpGs per base. ``ends`` and ``middle`` are those of methylated genes."""

    ends: float = 0.002
    middle: float = 0.02
    elsewhere: float = 0.05
    length: int = 2000
    depth: int = 10
    arched: bool = False  # whether the level falls toward a gene's ends, as in plants


SCENES = {
    "no CpG lost": Scene(ends=0.02, elsewhere=0.02),
    "CpGs lost at the ends": Scene(),
    "nearly all lost there": Scene(ends=0.0005),
    "level falls toward the ends": Scene(arched=True),
    "genes of 600 bases": Scene(length=600),
    "sparse, at 3 reads": Scene(middle=0.005, elsewhere=0.02, depth=3, arched=True),
}


def simulate_bins(scene: Scene, genes: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The measured levels by gene and bin, and the mean of these genes' true levels. 60% of them are methylated."""
    body, along = LAYOUT.parts["body"], LAYOUT.positions[LAYOUT.parts["body"]]
    methylated = random.random(genes) < 0.6
    true = np.empty((genes, LAYOUT.bins))
    for bins in LAYOUT.parts.values():
        true[:, bins] = random.beta(0.5, 1.5, (genes, 1))
    true[:, body] = np.where(methylated, random.beta(12, 2, genes), random.beta(1, 15, genes))[:, None]
    if scene.arched:
        true[:, body] *= np.sin(np.pi * along) ** 0.7
    density, bases = np.full(true.shape, scene.elsewhere), np.full(true.shape, float(LAYOUT.bin_size))
    density[methylated, body] = np.where(np.abs(along - 0.5) > 0.3, scene.ends, scene.middle)
    bases[:, body] = random.lognormal(np.log(scene.length), 0.5, (genes, 1)) / LAYOUT.body_bins
    reads = random.poisson(density * bases) * scene.depth
    levels = random.binomial(reads, true) / np.where(reads, reads, np.nan)
    return levels.astype(np.float32), true.mean(axis=0)
