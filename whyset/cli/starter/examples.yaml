# `whyset test` runs these against the rules, with no database.
tests:
  - name: a ticket explains only its own key
    facts:                       # each tag's keys; a tag left out is empty, and null is unknown
      Alerting: [a, b]
      Maintenance: {b: CHG-1}
    verdicts:                    # every key, with every cause
      a: [Needs manual review]
      b: [Planned work]
