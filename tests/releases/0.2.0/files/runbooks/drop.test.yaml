tests:
  - name: a change just before the drop
    facts:
      Alerting: {a: {since: "2026-03-01 08:00:00+00:00"}}
      Change: {a: {ticket: CHG-1, at: "2026-03-01 07:55:00+00:00"}}
      province: {a: 福建}
    verdicts: {a: [Planned work]}
  - name: an unknown tag leaves doubt
    facts:
      Alerting: {a: {since: "2026-03-01 08:00:00+00:00"}}
      Change: null
      province: {a: 福建}
    verdicts: {a: []}
    possible: {a: [Planned work, Needs manual review]}
    status: partial
