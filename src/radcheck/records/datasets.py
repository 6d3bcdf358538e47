"""Public data sets that radcheck may download but not bundle."""

import os
from dataclasses import dataclass
from pathlib import Path

from radcheck.errors import InputError, unknown


@dataclass(frozen=True)
class Dataset:
    url: str
    sha256: str
    credit: str

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]


DATASETS = {
    "kits19": Dataset(
        url="https://raw.githubusercontent.com/neheller/kits19/"
        "456b293435b25303bbc7995f094f83a0afdff0eb/data/kits.json",
        sha256="d84e7a0b0538cabb361b007bd7291787af9e1e9250fb81a5dbae91025174fa02",
        credit="KiTS19 clinical data by Heller et al., CC BY-NC-SA 4.0 (non-commercial use only).",
    ),
}


def cached_path(name: str) -> Path:
    """Where `fetch` keeps a data set by default, whether or not it is there."""
    import pooch

    return Path(pooch.os_cache("radcheck")) / name / DATASETS[name].file_name


def fetch(
    name: str, folder: str | os.PathLike[str] | None = None, *, url: str | None = None
) -> Path:
    """Download a data set once, check its hash and return its path.

    `folder` defaults to the user's cache. `url` names a mirror, which must serve the same bytes.
    """
    import pooch

    if name not in DATASETS:
        raise unknown("data set", name, DATASETS)
    dataset = DATASETS[name]
    path = Path(folder) / dataset.file_name if folder else cached_path(name)
    url = url or dataset.url
    if path.exists():
        # pooch would replace a file that differs, and it may be the user's own.
        if not path.is_file() or pooch.file_hash(str(path)) != dataset.sha256:
            raise InputError(f"{path} exists and is not the {name} file. Move it and try again.")
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, f"sha256:{dataset.sha256}", fname=path.name, path=path.parent)
    except (OSError, ValueError) as error:
        if (response := getattr(error, "response", None)) is not None:
            response.close()  # pooch leaves a refused download's connection open.
        raise InputError(f"Could not fetch {url}: {error}") from None
    return path
