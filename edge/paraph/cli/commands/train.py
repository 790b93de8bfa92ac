import click

from paraph.cli import shared
from paraph.errors import MissingExtraError


@click.command("train")
@click.argument("folder", metavar="DIR")
@click.option("--out", metavar="FOLDER", required=True, help="Where the network and calibration go.")
@click.option("--steps", type=click.IntRange(0), default=1500, show_default=True, help="0 only recalibrates.")
@click.option(
    "--generated",
    metavar="WRITERS",
    type=click.IntRange(0),
    default=0,
    help="Train on this many generated writers alone, and use DIR only to calibrate.",
)
@click.option(
    "--pretrained",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False),
    help="A ResNet-18 to start from, as safetensors. Default: downloaded, or none with --generated.",
)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(1), help="Default: one for each core.")
@shared.home_option
def command(
    folder: str, out: str, steps: int, generated: int, pretrained: str | None, seed: int, jobs: int | None
) -> None:
    """Train and calibrate a network of your own.

    DIR is laid out as for `paraph evaluate`. A run that was stopped carries on when it is given again.
    FOLDER/work holds centre lines of the signatures: guard it, and delete it afterwards.

    \b
    Examples:
      paraph train signatures --out my-models
      paraph train signatures --out my-models --generated 400
      paraph train signatures --out my-models --steps 0
    """
    from importlib.util import find_spec
    from pathlib import Path

    if generated and not steps:
        raise click.UsageError("--generated needs some --steps.")
    if not all(map(find_spec, ["skl2onnx", *(["torch", "safetensors", "huggingface_hub"] if steps else [])])):
        raise MissingExtraError("Training", "train")
    from paraph_models.training.recipe import train

    shared.use_the_boxs_models()
    try:
        train(
            Path(folder),
            Path(out),
            steps=steps,
            generated=generated,
            pretrained=Path(pretrained) if pretrained else None,
            seed=seed,
            workers=jobs,
            progress=shared.with_progress,
        )
    except OSError as error:
        raise click.ClickException(f"{error.filename or out} cannot be written: {error.strerror}.") from error
    click.echo(f'To use them, set models = "{Path(out).resolve()}" in settings.toml, or set PARAPH_MODELS.')
