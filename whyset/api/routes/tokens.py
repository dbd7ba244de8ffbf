"""Tokens, which only an admin sees or makes."""

from typing import Annotated

from fastapi import APIRouter, Path, Response
from pydantic import BaseModel, Field

from whyset.api import views
from whyset.api.access import Caller
from whyset.api.bodies import Body
from whyset.api.dependencies import (
    Admin,
    StoreDep,
    Viewer,
)
from whyset.store.tokens import MAX_DAYS, Role

router = APIRouter(tags=["tokens"])


class NewToken(Body):
    name: str = Field(min_length=1, max_length=32, description="Who will hold it. Records name them by this.")
    role: Role
    days: int | None = Field(default=None, ge=1, le=MAX_DAYS, strict=True, description="Null: it doesn't expire.")


class MadeToken(BaseModel):
    id: str
    name: str
    role: Role
    token: str = Field(description="The secret. It is shown this once.")


class TokenList(BaseModel):
    items: list[views.Token]


@router.get("/me")
async def get_caller(caller: Viewer) -> Caller:
    """The name and role of the token in use."""
    return caller


@router.get("/tokens")
def list_tokens(_: Admin, store: StoreDep) -> TokenList:
    """Revoked and expired ones too."""
    return TokenList(items=[views.Token.of(each) for each in store.tokens.all()])


@router.post("/tokens", status_code=201)
def create_token(new: NewToken, caller: Admin, store: StoreDep, response: Response) -> MadeToken:
    """Only its hash is stored."""
    token, secret = store.tokens.create(new.name, new.role, caller.name, new.days)
    response.headers["Cache-Control"] = "no-store"
    return MadeToken(id=token.id, name=token.name, role=token.role, token=secret)


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(id: Annotated[str, Path(max_length=100)], caller: Admin, store: StoreDep) -> None:
    """It stops working at once, in every process. A name in place of the id revokes all that person's tokens."""
    store.tokens.revoke(id, caller.name)
