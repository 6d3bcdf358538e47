import numpy as np
import pytest

from radcheck import plots
from radcheck.reference import imaging
from radcheck.simulate.phantoms import ball, rippled_image

SPACING = (3, 0.5, 1)
MASK = ball(9, SPACING)


def test_the_outline_is_in_millimetres():
    figure = plots.slice_overlay(MASK, SPACING, 0, image=rippled_image(MASK.shape))
    outline = figure.axes[0].collections[0].get_paths()[0].vertices
    assert np.ptp(outline, axis=0) == pytest.approx([19, 18.5])
    assert figure._repr_png_()


def test_the_profile_integrates_to_the_volume():
    figure = plots.area_profile(imaging.morphometry(MASK, SPACING), 0)
    areas, edges, _ = figure.axes[0].patches[0].get_data()
    assert 100 * areas @ np.diff(edges) == pytest.approx(MASK.sum() * 1.5)


def test_bands_bins_and_aliases():
    floor = imaging.segmentation_floor(np.sum, np.pad(np.ones((6, 6, 6)), 2), draws=0)
    assert plots.perturbation_bands(floor).axes[0].lines[-1].get_xdata() == [100]
    contrast = plots.features_against_bins(rippled_image(MASK.shape), MASK).axes[0].lines[0]
    assert contrast.get_ydata()[-1] > 100 * contrast.get_ydata()[0]
    _, alias, samples = plots.aliasing().axes[0].lines
    on_the_alias = np.interp(samples.get_xdata(), *alias.get_data())
    assert on_the_alias == pytest.approx(samples.get_ydata(), abs=1e-3)
