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
        "rack-loses-power": ["服务器批量宕机"],
        "fibre-cut": ["上联端口故障"],
        "line-card-fails": ["上联端口故障"],
        "syn-flood": ["遭受流量攻击"],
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
        "syn-flood": ["Under attack"],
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


CULPRITS = {
    "fujian-mobile-backbone": {"isp": "移动", "province": "福建"},
    "liaoning-unicom-backbone": {"isp": "联通", "province": "辽宁"},
    "edges-starved": {"parent": "ln-ct-m1"},
    "shop-database-locks": {"origin": "app.example.com"},
}
BLAMING_THE_POP = {
    "服务器批量宕机",
    "上联端口故障",
    "缓存盘故障",
    "机房链路双向受阻",
    "Overload",
    "Cache failing",
    "POP fault",
}


def _is_culprit(runbook, fault, found, key):
    [cause] = CAUSES[runbook][fault.name]
    if cause in BLAMING_THE_POP:
        return found == {"pop": key.rpartition(" / ")[2]}
    if fault.release:
        return list(found.values()) == [f"{fault.release.component} {fault.release.version}"]
    if fault.new_setting:
        return list(found) == ["Change.what"] and found["Change.what"].endswith(fault.new_setting)
    return found == CULPRITS.get(fault.name, {})


def score(runbook, faults, end, result):
    """Of a search: the faults that it found rightly, those that it did not, and the incidents that are no fault's.

    A fault is found if its keys are in one incident, or one for each POP where the runbook blames POPs, with the right
    cause and culprit and a start within one window. Faults that the runbook can't tell apart may share an incident.
    """
    right, wrong, strays = [], [], list(result.incidents)
    for fault in (each for each in faults if each.name in CAUSES[runbook] and _keys(runbook, each)):
        (start, stop), keys = fault.period(end), _keys(runbook, fault)
        if stop <= result.start or start >= result.end:
            continue
        own = [
            (each, key)
            for each in result.incidents
            for key in keys
            if key in each.keys
            and each.start < stop
            and start < each.end
            and [each.cause] == CAUSES[runbook][fault.name]
        ]
        is_right = (
            sorted(key for _, key in own) == sorted(keys)
            and len({id(each) for each, _ in own}) == len({str(each.culprit) for each, _ in own})
            and all(_is_culprit(runbook, fault, each.culprit, key) for each, key in own)
            and all(abs(each.start - max(start, result.start)) <= WINDOW for each, _ in own)
        )
        (right if is_right else wrong).append(fault.name)
        strays = [each for each in strays if not any(each is found for found, _ in own)]
    return right, wrong, strays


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
