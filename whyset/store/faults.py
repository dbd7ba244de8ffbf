"""The top-level handler of work in the background, which has to outlive any fault."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exc

DATABASE_DOWN = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
logger = logging.getLogger(__name__)


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Whatever was left undone is still in the database, and is tried again."""
    try:
        yield
    except DATABASE_DOWN as error:
        logger.error("%s failed, as the state database is not answering: %s", what, getattr(error, "orig", error))
    except Exception:
        logger.exception("%s failed.", what)
