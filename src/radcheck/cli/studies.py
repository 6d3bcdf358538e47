"""`radcheck reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from radcheck.cli.output import Format, FormatOption, OutputOption, emit, refuse_to_overwrite

app = typer.Typer(help="Recompute a published study.", no_args_is_help=True)


@app.command()
def colorectal(
    data: Annotated[Path, typer.Option(help="A folder of TCGA COAD and READ Biotab files.")],
    mutations: Annotated[
        Path | None, typer.Option(help="A table of TCGA barcodes and mutation counts.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the split.")] = 0,
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Disease-free survival: boosted Cox against stage alone."""
    from radcheck.report.reproductions import reproduction_json, reproduction_text
    from radcheck.studies.colorectal import reproduce

    refuse_to_overwrite(output, [*data.glob("*clinical*.txt"), *([mutations] if mutations else [])])
    study = reproduce(data, mutations=mutations, seed=seed)
    emit(form, output, lambda: reproduction_text(study), lambda: reproduction_json(study))
