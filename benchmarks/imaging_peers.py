"""Morphometry beside SimpleITK, and texture beside PyRadiomics.

`python benchmarks/imaging_peers.py [PYTHON]`, where PYTHON has PyRadiomics 3.1.0 (on Python 3.9).
"""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import nibabel
import numpy as np
import SimpleITK as sitk
from isal import igzip
from timing import RADCHECK, SHARED, process_seconds, row, table

from radcheck.radiomics import measure_mask
from radcheck.reference import imaging
from radcheck.simulate.phantoms import ball, rippled_image

LABEL_STATISTICS = """
import sys, SimpleITK as sitk
for path in sys.argv[1:]:
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.Execute(sitk.ReadImage(path))
"""
# VmHWM, because ru_maxrss starts from the parent's peak.
MEMORY = """
import re, sys, nibabel, SimpleITK as sitk
from radcheck.radiomics import measure_mask
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
{}
print((peak() - before) * 1024 / 1e6)
"""
PYRADIOMICS = """
import logging, sys, timeit, numpy as np, SimpleITK as sitk
from radiomics import firstorder, glcm, glrlm
logging.disable()
image, mask = (sitk.GetImageFromArray(np.load(path)) for path in sys.argv[1:3])
def run():
    for family in (firstorder.RadiomicsFirstOrder, glcm.RadiomicsGLCM, glrlm.RadiomicsGLRLM):
        family(image, mask, binCount=int(sys.argv[3])).execute()
print(min(timeit.repeat(run, number=1, repeat=5)))
"""


def best(work):
    return min(timeit.repeat(work, number=1, repeat=5))


def printed(*command):
    return float(subprocess.check_output(list(map(str, command))))


def inflate(path):
    buffer = bytearray(1 << 18)
    with igzip.open(path) as stream:
        while stream.readinto(buffer):
            pass


def masks(paths):
    table("Mask", "radcheck (s)", "SimpleITK (s)", "Lead", "Times inflating", "MB", "Its MB")
    for path in paths:
        shapes = sitk.LabelShapeStatisticsImageFilter()
        ours = best(lambda path=path: measure_mask(path))
        theirs = best(lambda path=path, shapes=shapes: shapes.Execute(sitk.ReadImage(path)))
        memory = [
            printed(sys.executable, "-c", MEMORY.format(code), path)
            for code in ("measure_mask(sys.argv[1])", LABEL_STATISTICS)
        ]
        name = f"{path.parent.name}, {nibabel.load(path).shape[0]} slices"
        row(
            name, ours, theirs, theirs / ours, ours / best(lambda path=path: inflate(path)), *memory
        )


def commands(paths, folder):
    table("Masks", "`radcheck features` (s)", "With `--jobs 2` (s)", "SimpleITK script (s)")
    for chosen in (paths[:1], paths):
        ours = (RADCHECK, "features", *chosen, "--output", folder / "f.csv")
        runs = (ours, (*ours, "--jobs", "2"), (sys.executable, "-c", LABEL_STATISTICS, *chosen))
        row(str(len(chosen)), *(process_seconds(*each, repeats=3) for each in runs))


def textures(image, mask, bins):
    levels = imaging.grey_levels(image, mask, imaging.FixedCount(bins))
    imaging.first_order(image[mask])
    imaging.intensity_histogram(levels)
    imaging.cooccurrence_features(levels)
    imaging.run_length_features(levels)


def regions(python, folder):
    table("Synthetic region", "Bins", "radcheck (s)", "PyRadiomics (s)", "Lead")
    cube = np.ones((64, 64, 64), bool)
    for name, mask, bins in (
        ("Cube, 64³", cube, 32),
        ("Cube, 64³", cube, 128),
        ("Ball, 13 across", ball(6), 32),
        ("Ball, 161 across", ball(80), 32),
    ):
        image, files = rippled_image(mask.shape), (folder / "image.npy", folder / "mask.npy")
        np.save(files[0], image)
        np.save(files[1], mask.astype(np.uint8))
        ours = best(lambda arguments=(image, mask, bins): textures(*arguments))
        theirs = printed(python, "-c", PYRADIOMICS, *files, bins)
        row(name, str(bins), ours, theirs, theirs / ours)


if __name__ == "__main__":
    cases = sorted(SHARED.glob("data/kits19/case_*/segmentation.nii.gz"))
    with tempfile.TemporaryDirectory() as scratch:
        if cases:
            masks(cases)
            commands(cases, Path(scratch))
        if sys.argv[1:]:
            regions(sys.argv[1], Path(scratch))
