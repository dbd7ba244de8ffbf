"""What goes wrong in the demo, as changes to metrics and as the tickets, releases and weights that go with them."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Change:
    """How a POP's metrics move. A `_drop` or `_down` is the share lost; the rest are levels that a metric rises to."""

    out_drop: float = 0
    in_drop: float = 0
    servers_down: float = 0
    agents_down: float = 0
    uplinks_down: float = 0
    error_pct: float = 0
    timeout_pct: float = 0
    miss_pct: float = 0
    origin_error_pct: float = 0
    cpu_pct: float = 0
    disk_busy_pct: float = 0
    loss_pct: float = 0
    syn_kpps: float = 0
    dns_failure_pct: float = 0
    backbone_loss_pct: float = 0  # seen only from POP 01 of a carrier and province, where their prober stands


@dataclass(frozen=True)
class Ticket:
    kind: Literal["software", "cutover", "hardware", "inspection"]
    summary: str


@dataclass(frozen=True)
class Release:
    component: str
    version: str


@dataclass(frozen=True)
class Steering:
    weight: int
    reason: str


@dataclass(frozen=True)
class Incident:
    """Something that begins `minutes_ago` before the end of the data and lasts `minutes`, or is still going on."""

    name: str
    pops: tuple[str, ...]
    change: Change
    minutes_ago: int = 15
    minutes: int = 45
    ticket: Ticket | None = None
    release: Release | None = None
    steering: Steering | None = None
    domains: tuple[str, ...] = ()
    """If there are any, only these suffer at its POPs."""
    new_setting: str | None = None
    """What was changed for those domains just before."""

    def period(self, end: datetime) -> tuple[datetime, datetime]:
        """Its first minute, and the first minute after it."""
        start = end - timedelta(minutes=self.minutes_ago)
        return start, start + timedelta(minutes=self.minutes)


_EUROPE = tuple(
    f"{site}-0{number + 1}"
    for site, count in {"ams-ar": 2, "fra-ar": 3, "lon-lu": 3, "mad-co": 1, "par-co": 2}.items()
    for number in range(count)
)

# The last 15 minutes: far more goes wrong at once than on any real night, so that every rule has work to do.
STORM = (
    Incident(
        "fujian-mobile-backbone",
        ("fj-cm-01", "fj-cm-02", "fj-cm-03", "fj-cm-04"),
        Change(out_drop=0.62, backbone_loss_pct=18, timeout_pct=6),
    ),
    Incident("rack-loses-power", ("gd-ct-02",), Change(out_drop=0.52, servers_down=0.5, cpu_pct=97, error_pct=7)),
    Incident("fibre-cut", ("js-cu-01",), Change(out_drop=0.58, in_drop=0.55, uplinks_down=0.5)),
    # With most agents silent, the loss that this POP reports can't be trusted.
    Incident("line-card-fails", ("hb-ct-01",), Change(out_drop=0.7, uplinks_down=0.5, agents_down=0.6, loss_pct=9)),
    Incident("syn-flood", ("zj-ct-01", "sin-st-02"), Change(out_drop=0.66, syn_kpps=4200, cpu_pct=96, error_pct=11)),
    Incident("congested-handover", ("fra-ar-01", "fra-ar-02", "ln-cu-01"), Change(out_drop=0.48, loss_pct=8)),
    Incident("runaway-process", ("sc-cm-02",), Change(out_drop=0.47, cpu_pct=95, error_pct=4)),
    Incident(
        "origin-outage", ("sh-ct-01", "lax-co-01"), Change(out_drop=0.5, origin_error_pct=60, miss_pct=15, error_pct=9)
    ),
    Incident("worn-disks", ("ha-cu-02",), Change(out_drop=0.54, disk_busy_pct=98, miss_pct=58, error_pct=5)),
    Incident("broken-zone-file", ("jkt-st-01",), Change(out_drop=0.74, dns_failure_pct=64)),
    # Its weight was lowered too, but that alone would leave inbound traffic as it was.
    Incident(
        "site-router-stalls",
        ("sd-cm-01",),
        Change(out_drop=0.86, in_drop=0.82),
        steering=Steering(50, "failed health checks"),
    ),
    Incident(
        "bill-capping",
        ("bj-cu-02", "ams-ar-01"),
        Change(out_drop=0.6),
        steering=Steering(40, "monthly bandwidth commitment reached"),
    ),
    # Symptoms that come with planned work are not faults.
    Incident(
        "proxy-upgrade",
        ("ah-ct-01", "lon-lu-02"),
        Change(out_drop=0.56, cpu_pct=94, error_pct=3.5),
        ticket=Ticket("software", "Upgrade edge-proxy"),
        release=Release("edge-proxy", "4.12.0"),
    ),
    Incident(
        "switch-cutover",
        ("hn-cm-01",),
        Change(out_drop=0.92, in_drop=0.9, uplinks_down=0.5, loss_pct=14),
        ticket=Ticket("cutover", "Move to the new core switch"),
    ),
    # No rule covers this one. Its POPs share a server model, whose disks stay just short of what a rule looks for.
    Incident(
        "new-model-firmware",
        ("cq-cu-02", "gx-ct-01", "he-cm-03", "js-ct-04", "par-co-02"),
        Change(out_drop=0.5, error_pct=4.5, disk_busy_pct=86),
    ),
    Incident(
        "faulty-canary",
        ("gd-cu-01", "gd-cu-02", "tyo-nt-03"),
        Change(error_pct=6),
        minutes_ago=11,
        release=Release("waf", "3.4.0-rc1"),
    ),
    Incident("mid-tier-swamped", ("ln-ct-m1",), Change(cpu_pct=97, error_pct=30), minutes_ago=13),
    Incident(
        "edges-starved",
        ("hl-ct-01", "hl-ct-02", "jl-ct-01", "jl-ct-02", "ln-ct-01", "ln-ct-02", "ln-ct-03"),
        Change(origin_error_pct=30, miss_pct=12, error_pct=3.6),
        minutes_ago=12,
        minutes=44,
    ),
    Incident("shop-database-locks", _EUROPE, Change(error_pct=40), domains=("shop.example.com", "pay.example.com")),
    Incident(
        "broken-rewrite",
        ("iad-lu-01", "iad-lu-02", "iad-lu-03"),
        Change(error_pct=25),
        domains=("maps.example.org",),
        new_setting="Rewrite /v1 to /v2",
    ),
    Incident("poisoned-object", ("sel-nt-01",), Change(error_pct=12), domains=("api.example.org",)),
)

# At the same time, symptoms on POPs that don't alert.
DECOYS = (
    Incident("log-compaction", ("zj-cu-03", "iad-lu-02"), Change(cpu_pct=94, disk_busy_pct=95)),
    Incident("harmless-loss", ("yn-ct-02",), Change(out_drop=0.08, loss_pct=7)),
    Incident("backbone-detour", ("gs-cu-01",), Change(out_drop=0.05, backbone_loss_pct=9)),
    Incident("absorbed-flood", ("bj-ct-03",), Change(syn_kpps=1900)),
    Incident("two-minute-blip", ("sn-cm-02",), Change(out_drop=0.7, error_pct=8), minutes_ago=9, minutes=2),
    Incident("quiet-inspection", ("tj-ct-01",), Change(), ticket=Ticket("inspection", "Fire system check")),
)

EARLIER = (
    Incident(
        "singapore-port-errors",
        ("sin-st-02", "sin-st-03"),
        Change(out_drop=0.5, loss_pct=11),
        minutes_ago=5 * 60 + 15,
        minutes=20,
    ),
    Incident(
        "agents-crash",
        ("jx-ct-01",),
        Change(out_drop=0.6, agents_down=0.7, cpu_pct=95),
        minutes_ago=8 * 60 + 15,
        minutes=25,
    ),
    Incident(
        "origin-deploy",
        ("bj-cm-01", "he-cm-01", "tj-cm-01"),
        Change(out_drop=0.5, origin_error_pct=55, miss_pct=14, error_pct=8),
        minutes_ago=13 * 60 + 15,
        minutes=20,
    ),
    Incident(
        "cache-upgrade",
        ("sc-ct-01", "sc-ct-02"),
        Change(out_drop=0.55, miss_pct=45, error_pct=3.5),
        minutes_ago=21 * 60 + 15,
        minutes=30,
        ticket=Ticket("software", "Upgrade cache-store"),
        release=Release("cache-store", "2.8.1"),
    ),
    Incident(
        "liaoning-unicom-backbone",
        ("ln-cu-01", "ln-cu-02", "ln-cu-03"),
        Change(out_drop=0.55, backbone_loss_pct=14, timeout_pct=4),
        minutes_ago=27 * 60 + 15,
        minutes=40,
    ),
    Incident(
        "power-work-overruns",
        ("mad-co-01",),
        Change(out_drop=0.5, servers_down=0.5),
        minutes_ago=34 * 60 + 15,
        minutes=30,
        ticket=Ticket("hardware", "Replace a power strip"),
    ),
    Incident(
        "live-final",
        ("gd-cm-03",),
        Change(out_drop=0.46, cpu_pct=97, error_pct=5),
        minutes_ago=43 * 60 + 15,
        minutes=35,
    ),
)

INCIDENTS = STORM + DECOYS + EARLIER
