import click

from paraph.cli import shared


@click.command("slip")
@click.argument("file", metavar="[OUT.pdf]", required=False)
@click.option("--sheet", is_flag=True, help="An enrolment sheet of eight boxes, in place of three slips.")
@click.option("--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), default="a4", show_default=True)
@shared.home_option
def command(file: str | None, sheet: bool, paper: str) -> None:
    """Make a PDF of slips or an enrolment sheet to print.

    Their corner markers let a picture be taken at any turn. The file is slip.pdf or sheet.pdf unless you name one.

    \b
    Examples:
      paraph slip
      paraph slip specimens.pdf --sheet --paper letter
    """
    from paraph.imaging.slips import slip_pdf

    kind = "sheet" if sheet else "slip"
    file = file or f"{kind}.pdf"
    shared.write_private(file, slip_pdf(kind, paper))
    click.echo(f"Wrote {file}.")
