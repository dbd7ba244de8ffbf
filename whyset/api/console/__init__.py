"""What the console's pages ask. It changes with them, so it is not in the OpenAPI document."""

from fastapi import APIRouter

from whyset.api.console import editor, incidents, pages, sources

router = APIRouter(prefix="/console", include_in_schema=False)
for module in (editor, incidents, pages, sources):
    router.include_router(module.router)
