"""The verdicts that the demo's incidents must get. The product holds none of this.

`EXPECTED[runbook][offset]` is `{pop: [causes in rule order]}` for the 15-minute window that ends `offset` (a
timedelta) before the end of the data. It is empty for a quiet window.
"""

from datetime import timedelta

from whyset.demo.incidents import EARLIER, INCIDENTS

WINDOW = timedelta(minutes=15)
STORM_OFFSET = timedelta(0)
QUIET_OFFSETS = (timedelta(minutes=15), timedelta(hours=2), timedelta(hours=24))
EARLIER_OFFSETS = tuple(timedelta(minutes=incident.minutes_ago) - WINDOW for incident in EARLIER)

# An incident that a runbook doesn't list must not raise its alert.
CAUSES = {
    "pop-bandwidth-drop": {
        "fujian-mobile-backbone": ["运营商骨干故障"],
        "rack-loses-power": ["服务器批量宕机", "节点过载"],
        "fibre-cut": ["上联端口故障", "机房链路双向受阻"],
        "line-card-fails": ["上联端口故障"],
        "syn-flood": ["遭受流量攻击", "节点过载"],
        "congested-handover": ["出口丢包严重"],
        "runaway-process": ["节点过载"],
        "origin-outage": ["源站故障"],
        "worn-disks": ["缓存盘故障"],
        "broken-zone-file": ["域名解析异常"],
        "site-router-stalls": ["机房链路双向受阻"],
        "bill-capping": ["调度切走流量"],
        "proxy-upgrade": ["计划内软件升级"],
        "switch-cutover": ["计划内机房割接"],
        "new-model-firmware": ["需人工确认"],
        "singapore-port-errors": ["出口丢包严重"],
        "agents-crash": ["需人工确认"],
        "origin-deploy": ["源站故障"],
        "cache-upgrade": ["计划内软件升级"],
        "liaoning-unicom-backbone": ["运营商骨干故障"],
        "power-work-overruns": ["需人工确认"],
        "live-final": ["节点过载"],
    },
    "pop-error-spike": {
        "fujian-mobile-backbone": ["Backbone timeouts"],
        "rack-loses-power": ["Overload"],
        "syn-flood": ["Overload"],
        "runaway-process": ["Overload"],
        "origin-outage": ["Origin failing"],
        "worn-disks": ["Cache failing"],
        "proxy-upgrade": ["Planned upgrade"],
        "new-model-firmware": ["Needs manual review"],
        "faulty-canary": ["Bad release"],
        "mid-tier-swamped": ["Overload"],
        "edges-starved": ["Parent failing"],
        "origin-deploy": ["Origin failing"],
        "cache-upgrade": ["Planned upgrade"],
        "liaoning-unicom-backbone": ["Backbone timeouts"],
        "live-final": ["Overload"],
    },
}
# Where two incidents meet, the later one in INCIDENTS is the worse.
CAUSES["domain-errors"] = {name: ["POP fault"] for name in CAUSES["pop-error-spike"]} | {
    "shop-database-locks": ["Origin down"],
    "broken-rewrite": ["Bad setting"],
    "poisoned-object": ["Needs manual review"],
}
SERVED = {
    ("ams", "fra", "lon", "mad", "par"): ("shop.example.com", "pay.example.com", "img.example.com"),
    ("gd", "gx", "hi"): ("video.example.net",),
    ("tyo", "sel"): ("api.example.org",),
    ("iad", "lax", "yyz"): ("maps.example.org",),
}


def _keys(runbook, incident):
    if runbook != "domain-errors":
        return incident.pops
    return [
        f"{domain} / {pop}"
        for pop in incident.pops
        for places, domains in SERVED.items()
        if pop.split("-")[0] in places
        for domain in incident.domains or domains
    ]


def _verdicts(runbook, offset):
    window_end = offset / timedelta(minutes=1)
    window_start = (offset + WINDOW) / timedelta(minutes=1)
    return {
        key: CAUSES[runbook][incident.name]
        for incident in INCIDENTS
        if incident.name in CAUSES[runbook] and window_end < incident.minutes_ago < window_start + incident.minutes
        for key in _keys(runbook, incident)
    }


EXPECTED = {
    runbook: {offset: _verdicts(runbook, offset) for offset in (STORM_OFFSET, *QUIET_OFFSETS, *EARLIER_OFFSETS)}
    for runbook in CAUSES
}
