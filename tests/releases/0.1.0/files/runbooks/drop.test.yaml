tests:
  - name: maintenance hides loss
    facts:
      Alerting: {a: outbound, b: outbound, c: inbound}
      Loss: [a, b]
      Backbone: [a, c]
      Maintenance: {b: CHG-1}
    verdicts:
      a: [Packet loss, Backbone fault]
      b: [Planned work]
      c: [Needs manual review]
    status: diagnosed
  - name: an unknown tag leaves doubt
    facts: {TagA: [a], Loss: null}
    verdicts: {a: []}
    possible: {a: [Packet loss, Needs manual review]}
    status: partial
