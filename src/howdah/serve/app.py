"""The routes."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import howdah
from howdah.errors import HowdahError
from howdah.model.model import Model, state_of
from howdah.output import PathLike, json_line
from howdah.serve.monitoring import Metrics, Monitor
from howdah.serve.watching import WatchedModel
from howdah.sizes import parse_size

MOST_TEXTS, MOST_NUMBERS, MOST_EXPLAINED_CHARACTERS = 10_000, 1_000_000, 200_000
MOST_KEYS, MOST_COLUMNS = 20, 1_000
INPUTS = ("text", "texts", "record", "records")
SMALL_CHARACTERS = 20_000  # less than this is quicker to answer than to hand to a thread


Record = Annotated[dict[str, Any], Field(max_length=MOST_COLUMNS)]


class TextRequest(BaseModel):
    """One text or several; or for a model with fields, one record or several, each of a text and its fields."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"text": "Where is my parcel?"}]})

    text: str | None = None
    record: Record | None = None

    @model_validator(mode="before")
    @classmethod
    def has_the_right_keys(cls, body: Any) -> Any:
        if isinstance(body, dict) and len(body) > MOST_KEYS:  # or each would get an error of its own
            raise ValueError(f"The body has {len(body):,} keys. It may have {', '.join(cls.model_fields)}.")
        if isinstance(body, dict) and sum(body.get(key) is not None for key in INPUTS) != 1:
            raise ValueError('Send either "text" or "texts", or else "record" or "records".')
        return body

    @property
    def is_for_one(self) -> bool:
        return self.text is not None or self.record is not None

    @property
    def documents(self) -> list[Any]:
        given: Any = next(value for key in INPUTS if (value := getattr(self, key)) is not None)
        return [given] if self.is_for_one else given

    @property
    def characters(self) -> int:
        return sum(len(str(document or "")) for document in self.documents)


class PredictRequest(TextRequest):
    texts: Annotated[list[str | None], Field(max_length=MOST_TEXTS, fail_fast=True)] | None = None
    records: Annotated[list[Record], Field(max_length=MOST_TEXTS, fail_fast=True)] | None = None
    top: Annotated[int | None, Field(ge=1)] = None
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.0
    precision: Annotated[float | None, Field(ge=0, le=1)] = None
    label: str | bool | int | float | None = None
    scores: bool = False


class ExplainRequest(TextRequest):
    texts: Annotated[list[str], Field(max_length=100, fail_fast=True)] | None = None
    records: Annotated[list[Record], Field(max_length=100, fail_fast=True)] | None = None


def create_app(path: PathLike, *, max_request: int | str = "10MB") -> FastAPI:
    return app_of(WatchedModel(path), parse_size(max_request, "--max-request"))


def app_of(watched: WatchedModel, limit: int) -> FastAPI:
    app = FastAPI(title="Howdah", version=howdah.__version__, redoc_url=None)
    metrics = Metrics()
    app.add_middleware(SizeLimit, limit=limit)
    app.add_middleware(Monitor, metrics=metrics)

    async def answer(work: Callable[[Model], dict[str, Any]], is_small: bool) -> Response:
        if watched.is_stale:
            await run_in_threadpool(watched.refresh)
        return json_response(work(watched.model) if is_small else await run_in_threadpool(work, watched.model))

    @app.post("/predict")
    async def predict(request: PredictRequest) -> Response:
        """Answers with an id, a label and a probability; for `texts`, with `{"predictions": [...]}`."""
        texts = request.documents

        def work(model: Model) -> dict[str, Any]:
            each = len(state_of(model).labels) if request.scores else min(request.top or 1, len(state_of(model).labels))
            if each * len(texts) > MOST_NUMBERS:
                raise HTTPException(413, f"The answer would hold over {MOST_NUMBERS:,} numbers. Send fewer texts.")
            wanted = request.model_dump(exclude=set(INPUTS))
            rows = list(model.predict_rows(texts, **wanted, threads=1))
            metrics.count_answers(rows)
            return rows[0] if request.is_for_one else {"predictions": rows}

        is_small = request.characters + 200 * len(texts) < SMALL_CHARACTERS
        return await answer(work, is_small and not state_of(watched.model).encoder)

    @app.post("/explain")
    async def explain(request: ExplainRequest) -> Response:
        """Answers with the words for and against the label; for `texts`, with `{"explanations": [...]}`."""
        texts = request.documents
        if request.characters > MOST_EXPLAINED_CHARACTERS:
            raise HTTPException(413, f"At most {MOST_EXPLAINED_CHARACTERS:,} characters are explained at once.")

        def work(model: Model) -> dict[str, Any]:
            explanations = [model.explain(text).summary() for text in texts]
            return explanations[0] if request.is_for_one else {"explanations": explanations}

        return await answer(work, is_small=False)

    @app.get("/health")
    async def health() -> Response:
        """Describes the model in use. `problem` says so if its file has since become unusable."""
        return await answer(lambda model: {"status": "ok", "problem": watched.problem, **model.summary()}, True)

    @app.get("/metrics")
    def metrics_page() -> Response:
        """For Prometheus."""
        return Response(metrics.page(), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        if "json" not in request.headers.get("content-type", ""):
            return json_response({"detail": "Send JSON, with the header Content-Type: application/json."}, 422)
        # FastAPI's own answer would send the whole input back.
        return json_response(
            {"detail": [{key: item[key] for key in ("loc", "msg", "type")} for item in error.errors()[:10]]}, 422
        )

    @app.exception_handler(HowdahError)
    async def refused(_: Request, error: HowdahError) -> Response:
        return json_response({"detail": str(error)}, 422)

    return app


def json_response(content: object, status: int = 200) -> Response:
    return Response(json_line(content), status, media_type="application/json")


class SizeLimit:
    """Stops reading a request that is too large, whatever its headers say."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self.app, self.limit = app, limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = int(dict(scope.get("headers", ())).get(b"content-length", 0))
        size = 0

        async def limited() -> Message:
            nonlocal size
            message = await receive() if declared <= self.limit else {}
            size += len(message.get("body", b""))
            if max(size, declared) > self.limit:
                raise HTTPException(413, f"The request is over the limit of {self.limit:,} bytes. Send fewer texts.")
            return message

        await self.app(scope, limited, send)
