"""The witness's HTTP interface."""

import asyncio
from http import HTTPStatus

from aiohttp import web

from evalledger.ledger.witness.cosigner import Cosigner

MAX_REQUEST_BYTES = 64 << 10


def application(cosigner: Cosigner) -> web.Application:
    async def add_checkpoint(request: web.Request) -> web.Response:
        status, text = await asyncio.to_thread(cosigner.add_checkpoint, await request.read())
        if status == HTTPStatus.CONFLICT:
            return web.Response(status=status, body=text.encode(), content_type="text/x.tlog.size")
        return web.Response(status=status, text=text)

    async def latest(request: web.Request) -> web.Response:
        if note := cosigner.latest(request.match_info["origin_hash"]):
            return web.Response(text=note.decode())
        raise web.HTTPNotFound

    app = web.Application(client_max_size=MAX_REQUEST_BYTES)
    app.router.add_post("/add-checkpoint", add_checkpoint)
    app.router.add_get("/{origin_hash}/checkpoint", latest)
    return app
