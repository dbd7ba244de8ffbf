"""Tries each configured part for real, for `whyset doctor` and the console."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

import redis
from sqlalchemy.exc import SQLAlchemyError

from whyset.bootstrap import Services
from whyset.common.errors import InputError, WhysetError, did_you_mean, some
from whyset.common.redaction import Redactor
from whyset.common.settings import (
    AssistantSettings,
    LogSettings,
    NotificationSettings,
    SchedulerSettings,
    ServiceSettings,
    Settings,
)
from whyset.executor.source import McpSource
from whyset.executor.tool_source import find_tool
from whyset.i18n import counted
from whyset.llm.abilities import try_model
from whyset.llm.settings import ModelSettings
from whyset.mcp_servers.others import read_servers
from whyset.store.health import require_writable

State = Literal["ok", "warning", "failed", "skipped"]
Outcome = tuple[State, str, str]
Check = Callable[[Services], Outcome]

_NEED_DATABASE = ("runbooks", "workers", "notifications", "tokens")
_SECONDS = 5
_DATA_SECONDS, _MODEL_SECONDS = 20, 60
_LONG_WAIT_SECONDS = 60
_SHORT_TOKEN = 16
_FIX_SETTING = "Correct it in the environment or in .env."


@dataclass(frozen=True)
class Finding:
    part: str
    state: State
    message: str
    fix: str


def check_parts(only: Collection[str] = ()) -> list[Finding]:
    try:
        services = Services()
        for group in (ServiceSettings, LogSettings, AssistantSettings):
            group.load()
    except InputError as error:
        return [Finding("settings", "failed", str(error), _FIX_SETTING)]
    checks = _checks(services.settings)
    for part in only:
        if part not in checks:
            raise InputError(f"--only: there is no part “{part}”. {did_you_mean(part, checks)}")
    findings: dict[str, Finding] = {}
    with services:
        for part in checks:
            if only and part not in only:
                continue
            if part in _NEED_DATABASE and "database" in findings and findings["database"].state == "failed":
                findings[part] = Finding(part, "skipped", "This needs the state database.", "")
            else:
                findings[part] = check_part(services, part)
    return list(findings.values())


def check_part(services: Services, part: str) -> Finding:
    check, fix = _checks(services.settings)[part]
    state, message, advice = _try(check, services, fix)
    return Finding(part, state, Redactor().clean(message), advice)


def _checks(settings: Settings) -> dict[str, tuple[Check, str]]:
    """Each with the advice for when it raises."""
    state = "WHYSET_DATABASE_URL, and that the server is up" if settings.database_url else "WHYSET_HOME"
    data = "CLICKHOUSE_HOST, _PORT, _SECURE, _USER, _PASSWORD and _DATABASE, or CHDB_DATA_PATH"
    if settings.mcp_url:
        data = "WHYSET_MCP_URL and WHYSET_MCP_TOKEN, and that `whyset mcp --transport http` is up there"
    return {
        "database": (_database, f"Check {state}."),
        "redis": (_redis, "Check WHYSET_REDIS_URL, and that the server is up."),
        "data": (_data, f"Check {data}."),
        "prometheus": (_prometheus, "Check PROMETHEUS_URL, and its token or password."),
        "sources": (_sources, "Check the file that WHYSET_MCP_SERVERS names, and that each server is up."),
        "runbooks": (_runbooks, _FIX_SETTING),
        "model": (_model, "Check LLM_BASE_URL, LLM_MODEL and LLM_API_KEY."),
        "workers": (_workers, _FIX_SETTING),
        "notifications": (_notifications, _FIX_SETTING),
        "tokens": (_tokens, _FIX_SETTING),
    }


def _try(check: Check, services: Services, fix: str) -> Outcome:
    try:
        return check(services)
    except TimeoutError:
        return "failed", "It did not answer in time.", fix
    except (WhysetError, SQLAlchemyError, redis.RedisError, OSError, ValueError) as error:
        return "failed", " ".join(str(getattr(error, "orig", error)).split()), fix


def _database(services: Services) -> Outcome:
    engine = services.store.engine
    require_writable(services.store)
    return "ok", f"{engine.url.set(query={})} can be written, and is up to date.", ""


def _redis(_: Services) -> Outcome:
    if (url := SchedulerSettings.load().redis_url) is None:
        return "skipped", "WHYSET_REDIS_URL is not set, so `whyset serve` runs its own worker and beat.", ""
    address = url.get_secret_value().replace("redis+socket://", "unix://")
    with redis.Redis.from_url(address, socket_timeout=_SECONDS, socket_connect_timeout=_SECONDS) as client:
        client.ping()
    return "ok", "It answers.", ""


def _data(services: Services) -> Outcome:
    if services.settings.mcp_url:
        place = f"the MCP server at {services.settings.mcp_url}"
    elif holder := services.data.holder:
        place = f"chDB at {holder.folder}, through `whyset serve`"
    elif not (data := services.data.clickhouse).is_embedded:
        place = f"{data.host}, as {data.user}"
    elif data.chdb_folder:
        place = f"chDB at {data.chdb_data_path}"
    elif services.prometheus.server:
        return "skipped", "No ClickHouse is configured, so tags can't be SQL.", ""
    else:
        fix = "Set CLICKHOUSE_HOST, CHDB_DATA_PATH or WHYSET_MCP_URL. To look around first: `whyset serve --demo`."
        return "warning", "No telemetry is configured.", fix
    asked = services.source.call("run_tag_query", {"query": "SELECT version()"})
    reply = asyncio.run(asyncio.wait_for(asked, _DATA_SECONDS))
    message = f"ClickHouse {reply['rows'][0][0]} answers: {place}."
    if warnings := reply.get("warnings"):
        return "warning", " ".join([message, *warnings]), "Change the account's profile: see docs/deployment.md."
    return "ok", message, ""


def _prometheus(services: Services) -> Outcome:
    if not services.prometheus.server:
        return "skipped", "PROMETHEUS_URL is not set.", ""
    asked = McpSource(services.prometheus.connect).call("prometheus_query", {"query": "count_values('up', up)"})
    series = asyncio.run(asyncio.wait_for(asked, _DATA_SECONDS))["series"]
    targets = {each["labels"]["up"]: each["values"][0][1] for each in series}
    message = f"It answers. Targets up: {targets.get('1', 0)}. Down: {targets.get('0', 0)}."
    return ("warning", message, "PromQL tags are unknown for their keys.") if "0" in targets else ("ok", message, "")


def _sources(services: Services) -> Outcome:
    if not (servers := read_servers(services.settings.mcp_servers)):
        return "skipped", "No other MCP server is listed in WHYSET_MCP_SERVERS.", ""

    async def require_tools() -> None:
        for name, server in servers.items():
            async with server.connect(name) as client:
                for tool in server.tools:
                    await find_tool(client, name, tool)

    asyncio.run(require_tools())
    return "ok", " ".join(f"{name} offers these tools: {some(server.tools)}." for name, server in servers.items()), ""


def _runbooks(services: Services) -> Outcome:
    """It makes nothing live: a check may well be run in a stale checkout."""
    folder, lineages = services.library.folder, services.releases.lineages()
    sound, faults = _compile_files(services)
    if faults:
        return "failed", "\n".join(faults), "Correct these. Till then the last good versions run."
    for name in (name for name, lineage in lineages.items() if lineage.live and "@" in name):
        try:
            services.releases.live(name)
        except InputError as error:
            return "failed", str(error), f"Edit its rules, or run `whyset retire {name}`."
    if not folder.is_dir() and "runbooks" in services.settings.model_fields_set:
        return "failed", f"There is no folder {folder}.", "Correct WHYSET_RUNBOOKS."
    live = [name for name, lineage in lineages.items() if lineage.live]
    groups = {"live": live, "ready, and live once used or served": [name for name in sound if name not in lineages]}
    message = " ".join(f"{len(names)} {state}: {some(names)}." for state, names in groups.items() if names)
    if not message and not any(lineage.drafts for lineage in lineages.values()):
        return "warning", f"None is live. The folder is {folder}.", "Run `whyset init`, or set WHYSET_RUNBOOKS."
    message = message or "None is live."
    if drafted := [name for name, lineage in lineages.items() if lineage.drafts]:
        return "warning", f"{message} Drafts wait for: {', '.join(drafted)}.", f"Run `whyset review {drafted[0]}`."
    return "ok", message, ""


def _compile_files(services: Services) -> tuple[list[str], list[str]]:
    """The names of the runbooks in the folder that compile, and what is wrong with the others."""
    sound: list[str] = []
    faults = []
    for path, entry in services.library.read_all().items():
        try:
            if isinstance(entry, InputError):
                raise entry
            if entry.name in sound:
                raise InputError(f"{path}: another file is named {entry.name} too. Rename one.")
            services.resolver.compile(entry, ask_model=False)
            sound.append(entry.name)
        except InputError as error:
            faults.append(str(error))
    return sound, faults


def _model(_: Services) -> Outcome:
    settings = ModelSettings.load()
    if not (settings.base_url or settings.model):
        return "skipped", "None is set. Notation needs none; prose does.", ""

    # Without the fallback, which would hide that the model itself is down.
    trial = try_model(settings.model_copy(update={"fallback_model": None}), _MODEL_SECONDS)
    able = asyncio.run(trial)
    message = " ".join([f"{settings.model} answered in {able.seconds:.1f} s.", *able.findings, *able.faults])
    return ("warning", message, able.advice) if able.faults else ("ok", message, "")


def _workers(services: Services) -> Outcome:
    scheduler = services.scheduler
    health = scheduler.health()
    message = f"Workers alive: {health.workers}. Beats alive: {health.beats}. Runs queued: {health.queued}."
    if not health.ok and scheduler.is_distributed:
        missing = [
            f"`whyset {name}`" for name, count in (("worker", health.workers), ("beat", health.beats)) if not count
        ]
        return "failed", message, f"Start {' and '.join(missing)} with these settings."
    if not health.ok:
        return "warning", message, "Schedules, alerts and REST runs wait until `whyset serve` runs."
    if health.longest_wait_seconds > _LONG_WAIT_SECONDS:
        waited = f"{message} One has waited {health.longest_wait_seconds:.0f} s."
        return "warning", waited, "Add workers, or raise WHYSET_CONCURRENCY."
    return "ok", message, ""


def _notifications(services: Services) -> Outcome:
    """It sends nothing: a check that is run often must not reach the people on call."""
    NotificationSettings.load()
    if not (enabled := [each for each in services.store.destinations.all() if each.enabled]):
        return "skipped", "No destination is enabled, so schedules and alerts tell nobody.", ""
    services.store.destinations.require_key()
    message = f"{counted(len(enabled), 'destination')} enabled."
    if not (services.settings.public_url or services.store.addresses.best()):
        return "warning", f"{message} Messages have no link, since no address is known yet.", "Set WHYSET_PUBLIC_URL."
    return "ok", message, ""


def _tokens(services: Services) -> Outcome:
    stored, given = services.store.tokens.all(), services.settings.api_token
    valid = [token for token in stored if token.is_valid]
    if given and len(given.get_secret_value()) < _SHORT_TOKEN:
        return "warning", "WHYSET_API_TOKEN is short enough to guess.", "Use the output of `openssl rand -hex 32`."
    if not (given or stored):
        return "skipped", "None yet. `whyset serve` makes the first.", ""
    if not (given or any(token.role == "admin" for token in valid)):
        return "warning", "No admin token is valid.", "Run `whyset token create NAME --role admin`."
    return "ok", f"{len(valid)} valid{', and WHYSET_API_TOKEN' if given else ''}.", ""
