"""Who is calling, and what that lets them see. Every route gets its data through these."""

import hmac
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from evalledger.api.http.service import Service
from evalledger.api.http.sight import Sight, sight_of
from evalledger.api.run_view import RunView
from evalledger.ledger.errors import BadInput, Forbidden
from evalledger.ledger.format.canonical import MAX_SAFE_INTEGER
from evalledger.ledger.format.entry import log_id
from evalledger.ledger.format.plan import MAX_EPISODES
from evalledger.ledger.store import tokens
from evalledger.ledger.store.tokens import Scope, Token

_OWNER = Token("", "owner", ("read",), 0, False)
_bearer = HTTPBearer(auto_error=False, description="From `ledger tokens create`.")


class Unauthenticated(BadInput):
    pass


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


async def _surveyed(service: Served) -> Service:
    await service.surveyed.wait()  # Here, and not in a thread that a tile or a batch needs.
    return service


Surveyed = Annotated[Service, Depends(_surveyed)]
"""For a route that reads the catalogue."""


def cookie_name(service: Service) -> str:
    """Browsers share cookies between the ports of a host."""
    return f"ledger_{log_id(service.origin)}"


def find_token(service: Service, secret: str) -> Token | None:
    if service.owner_token and hmac.compare_digest(ascii(secret), ascii(service.owner_token)):
        return _OWNER
    with service.home.database.transaction(write=False) as connection:
        return tokens.find(connection, secret)


def token_in(request: Request) -> Token | None:
    service: Service = request.app.state.service
    if (header := request.headers.get("Authorization")) is not None:
        scheme, _, secret = header.partition(" ")
        if scheme.lower() == "bearer" and (token := find_token(service, secret.strip())):
            return token
        raise Unauthenticated("That token is unknown, or was revoked.")
    cookie = request.cookies.get(cookie_name(service))
    token = find_token(service, cookie) if cookie else None
    return token if token and token.scopes == ("read",) else None


async def _token(
    request: Request, _declared: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Token | None:
    return token_in(request)


MaybeToken = Annotated[Token | None, Depends(_token)]


def sees_all(token: Token | None) -> bool:
    return token is not None and "read" in token.scopes


def scoped(scope: Scope) -> Callable[[Token | None], Awaitable[Token]]:
    async def require(token: MaybeToken) -> Token:
        if token is None:
            raise Unauthenticated(f"This takes a token with the scope `{scope}`.")
        if scope not in token.scopes:
            raise Forbidden(f"Your token lacks the scope `{scope}`.")
        return token

    return require


def _sight(service: Surveyed, token: MaybeToken) -> Sight:
    return sight_of(service, sees_all(token))


Seen = Annotated[Sight, Depends(_sight)]
RUN_PATTERN = "^[0-9A-Za-z]{1,16}$"
RunName = Annotated[
    str, Path(pattern=RUN_PATTERN, description="A run's id, a unique prefix of one, or `latest`.")
]
RunQuery = Annotated[str, Query(pattern=RUN_PATTERN)]
EpisodeNumber = Annotated[int, Path(ge=1, le=MAX_EPISODES)]
Index = Annotated[int, Path(ge=0, le=MAX_SAFE_INTEGER)]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]


def _view(run: RunName, service: Surveyed, token: MaybeToken) -> RunView:
    return _sight(service, token).view(run)


Viewed = Annotated[RunView, Depends(_view)]
