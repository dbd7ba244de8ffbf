"""`whyset token`: make, list and revoke the service's tokens, straight in the state database."""

import getpass
import sys
from enum import StrEnum
from typing import Annotated

import typer

from whyset.cli.options import JsonOption

app = typer.Typer(help="Make, list and revoke the tokens of `whyset serve`.", no_args_is_help=True)


class Role(StrEnum):
    viewer = "viewer"
    operator = "operator"
    admin = "admin"


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who will hold it. Records name them by this.")],
    role: Annotated[Role, typer.Option(case_sensitive=False, help="What it may do.")] = Role.viewer,
    days: Annotated[int | None, typer.Option(min=1, max=3_650, help="Days until it expires. Default: never.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a token and print it. Only its hash is kept, so it can't be shown again."""
    from whyset.bootstrap import Services
    from whyset.cli.output import print_json

    with Services() as services:
        token, secret = services.store.tokens.create(name, role.value, getpass.getuser(), days)
    if as_json:
        print_json({"id": token.id, "name": token.name, "role": token.role, "token": secret})
    else:
        print(f"Token {token.id}, for {name} as {role}. It is shown this once:", file=sys.stderr)
        print(secret)


@app.command("list")
def list_tokens(as_json: JsonOption = False) -> None:
    """List the tokens, without their secrets."""
    from whyset.api import views
    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.document import Grid, Paragraph

    with Services() as services:
        tokens = services.store.tokens.all()
    if as_json:
        print_json({"items": [views.Token.of(each) for each in tokens]})
        return
    rows = [
        [
            token.id,
            token.name,
            token.role,
            "valid" if token.is_valid else "revoked" if token.revoked_at else "expired",
            *(f"{at:%Y-%m-%d %H:%M}" if at else "" for at in (token.created_at, token.used_at, token.expires_at)),
        ]
        for token in tokens
    ]
    headers = ["Id", "Name", "Role", "State", "Made (UTC)", "Last used", "Expires"]
    print_blocks([Grid(headers, rows) if rows else Paragraph("No tokens yet. `whyset token create NAME` makes one.")])


@app.command()
def revoke(
    token: Annotated[str, typer.Argument(help="A token's id; or a name, for all of that person's tokens.")],
    as_json: JsonOption = False,
) -> None:
    """Stop a token from working, at once."""
    from whyset.api import views
    from whyset.bootstrap import Services
    from whyset.cli.output import print_json

    with Services() as services:
        revoked = services.store.tokens.revoke(token, getpass.getuser())
    if as_json:
        print_json({"items": [views.Token.of(each) for each in revoked]})
    else:
        print("\n".join(f"Token {each.id} of {each.name} is revoked." for each in revoked))
