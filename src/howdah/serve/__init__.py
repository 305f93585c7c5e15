"""A model behind HTTP, and the page for labelling: FastAPI on Uvicorn."""

from howdah.extras import require

for module in ("fastapi", "prometheus_client", "uvicorn"):
    require(module, "serve")

from howdah.serve.app import create_app  # noqa: E402
from howdah.serve.labelling.running import label  # noqa: E402
from howdah.serve.workers import serve  # noqa: E402

__all__ = ["create_app", "label", "serve"]
