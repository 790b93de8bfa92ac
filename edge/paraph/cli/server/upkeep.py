from pathlib import Path

import click

from paraph.cli import shared
from paraph.cli.server import open_server, subcommand

_FILE = click.Path(dir_okay=False, path_type=Path)
database_option = click.option(
    "--database",
    metavar="URL",
    help="postgresql://USER:PASSWORD@HOST/NAME, or set PARAPH_DATABASE_URL. Default: SQLite.",
)
certificate_option = click.option("--certificate", type=_FILE, help="Your own TLS certificate and its chain, as PEM.")
key_option = click.option("--key", type=_FILE, help="Its private key.")


def _own_tls(certificate: Path | None, key: Path | None) -> bytes | None:
    from paraph.server.keys import issued

    if bool(certificate) != bool(key):
        raise click.UsageError("Give --certificate and --key together.")
    return issued(certificate, key) if certificate and key else None


@subcommand("init")
@click.option("--url", required=True, metavar="https://HOST:PORT", help="Where boxes and browsers reach the server.")
@database_option
@certificate_option
@key_option
@shared.json_option
def init(url: str, database: str | None, certificate: Path | None, key: Path | None, as_json: bool) -> None:
    """Make the database, the keys and the first administrator."""
    from paraph.server.setup import FIRST_ADMINISTRATOR, initialise

    password = initialise(shared.given_home(), url, database, _own_tls(certificate, key))
    fingerprint = open_server().keys.trust.certificate.hex(":").upper()
    if as_json:
        shared.echo_json({"user": FIRST_ADMINISTRATOR, "password": password, "fingerprint": fingerprint})
        return
    click.echo(f"Start the server with `paraph server run`, and sign in at {url}")
    click.echo(f"Certificate (SHA-256): {fingerprint}\nUser: {FIRST_ADMINISTRATOR}\nOne-time password: {password}")


@subcommand("run")
@click.option(
    "--listen", metavar="HOST:PORT", help="Default: the URL's port, on every interface unless it is loopback."
)
@click.option("--workers", type=click.IntRange(1, 64), help="The number of processes. Default: 2.")
def run(listen: str | None, workers: int | None) -> None:
    """Serve pages, the HTTP interface and sync, over TLS."""
    from paraph.server.running import serve

    serve(shared.given_home(), listen, workers)


@subcommand("rotate")
@certificate_option
@key_option
@click.option("--keep-certificate", is_flag=True, help="Replace only the signing key.")
def rotate(certificate: Path | None, key: Path | None, keep_certificate: bool) -> None:
    """Replace the signing key and the TLS certificate. Boxes follow by themselves."""
    from paraph.server import setup

    if certificate and keep_certificate:
        raise click.UsageError("Say --certificate or --keep-certificate, not both.")
    keys = setup.rotate(open_server(), _own_tls(certificate, key), keep_certificate=keep_certificate)
    click.echo(f"Replaced. Certificate (SHA-256): {keys.trust.certificate.hex(':').upper()}")
    click.echo("Make a backup now: boxes will not go back to the keys in an earlier one.")


@subcommand("backup")
@click.argument("file", type=_FILE)
@click.option("--replace", is_flag=True, help="Overwrite FILE.")
def backup(file: Path, replace: bool) -> None:
    """Write all data, keys and settings to one file, while the server runs."""
    from paraph.server.backup import back_up

    back_up(open_server(), file, replace=replace)
    click.echo(f"Wrote {file}. It holds signatures and the server's keys: guard it.")


@subcommand("restore")
@click.argument("file", type=_FILE)
@database_option
@click.option("--replace", is_flag=True, help="Discard the data of the server that is here.")
def restore(file: Path, database: str | None, replace: bool) -> None:
    """Put a backup in place. Every box then syncs afresh."""
    from paraph.server import backup

    if backup.restore(shared.given_home(), file, database, replace=replace):
        click.echo("Restored. Erasures, suspensions, holds, staff, tokens and boxes are kept as they were just now.")
    else:
        click.echo("Restored. Before you start the server, repeat any erasure, suspension or revocation made since.")


@subcommand("resync")
def resync() -> None:
    """Have every box take the server's data as it is, though that be older than theirs.

    For a database that was put back by other means than `paraph server restore`.
    """
    from paraph.server import fleet

    fleet.resync(open_server())
    click.echo("Every box will sync afresh.")
