"""The page's requests. Each is one call of a session."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi import Path as InPath
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.background import BackgroundTask

from howdah.core.state import State
from howdah.errors import HowdahError
from howdah.operations import store
from howdah.operations.label import views
from howdah.operations.label.finishing import write_filled
from howdah.operations.label.session import Conflict, Session
from howdah.operations.label.views import View
from howdah.serve.app import SizeLimit, json_response

PAGE = Path(__file__).with_name("page")
MOST_REQUEST_BYTES = 1 << 20

Key = Annotated[int, InPath(ge=0, lt=2**64)]
Start = Annotated[int, Query(ge=0)]
Answer = tuple[str, ...] | Literal["skipped"] | None


class Answering(BaseModel):
    answer: Answer
    earlier: Answer = None
    wants_next: bool = False


class Renaming(BaseModel):
    old: str
    new: str


def app_of(session: Session, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(SizeLimit, limit=MOST_REQUEST_BYTES)
    app.get(f"/{token}/api/status", response_model=None)(lambda: views.status(session))
    app.include_router(_once_ready(session), prefix=f"/{token}/api")
    app.mount(f"/{token}", StaticFiles(directory=PAGE, html=True))

    @app.exception_handler(HowdahError)
    async def refused(_: Request, error: HowdahError) -> Response:
        return json_response({"detail": str(error)}, 409 if isinstance(error, Conflict) else 422)

    return app


def _once_ready(session: Session) -> APIRouter:
    async def check_is_ready() -> None:
        if session.stage != "ready":
            raise HTTPException(503, session.problem or "Howdah is not ready.")

    api = APIRouter(dependencies=[Depends(check_is_ready)])

    @api.post("/next")
    def next_text() -> View:
        key = session.next_key()
        return {"card": None if key is None else views.card(session, key), "status": views.status(session)}

    @api.put("/texts/{key}")
    def answer(key: Key, request: Answering) -> View:
        session.answer(key, request.answer, request.earlier)
        saved = {"answer": session.answer_to(key)}
        return saved | (next_text() if request.wants_next else {"status": views.status(session)})

    @api.get("/texts/{key}")
    def text(key: Key) -> View:
        session.catch_up(key)
        return views.card(session, key)

    @api.get("/texts/{key}/explanation")
    def explanation(key: Key, label: str | None = None) -> View:
        return views.explanation(session, key, label)

    @api.get("/labelled")
    def labelled(query: str = "", label: str | None = None, start: Start = 0) -> View:
        return views.labelled(session, query, label, start)

    @api.get("/unlabelled")
    def unlabelled(query: str = "", start: Start = 0) -> View:
        return views.unlabelled(session, query, start)

    @api.post("/rename")
    def rename(request: Renaming) -> View:
        return {"name": session.rename(request.old, request.new), "status": views.status(session)}

    @api.get("/model")
    def model() -> Response:
        def write(state: State, folder: Path) -> Path:
            store.save(state, path := folder / f"{session.sheet.path.stem}.howdah")
            return path

        return _download(session, write)

    @api.get("/table")
    def table() -> Response:
        return _download(session, lambda state, folder: write_filled(session, state, folder))

    return api


def _download(session: Session, write: Callable[[State, Path], Path]) -> Response:
    if (state := session.latest_model()) is None:
        raise HowdahError("A model needs texts of at least two different labels.")
    folder = tempfile.mkdtemp()
    try:
        path = write(state, Path(folder))
    except BaseException:
        shutil.rmtree(folder)
        raise
    return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, folder))
