tests:
  - name: a symptom without an alert is normal
    facts:
      HighCpu: [zj-cu-03]
    status: normal
    verdicts: {}

  - name: a release is to blame only if it came first, and no ticket covers it
    facts:
      ErrorSpike:
        gd-cu-01: [{since: 2026-03-01 08:04}]
        gd-cu-02: [{since: 2026-03-01 08:00}]
        lon-lu-02: [{since: 2026-03-01 08:00}]
      Release:
        gd-cu-01: [{what: waf 3.4.0-rc1, at: 2026-03-01 08:02}]
        gd-cu-02: [{what: waf 3.4.0-rc1, at: 2026-03-01 08:09}]
        lon-lu-02: [{what: edge-proxy 4.12.0, at: 2026-03-01 07:58}]
      Maintenance: [lon-lu-02]
      HighCpu: [lon-lu-02]
    verdicts:
      gd-cu-01: [Bad release]
      gd-cu-02: [Needs manual review]
      lon-lu-02: [Planned upgrade]

  - name: a failing parent explains its edges, whose own fetches fail
    facts:
      ErrorSpike: [ln-ct-m1, jl-ct-01]
      parent: {jl-ct-01: ln-ct-m1, ln-ct-m1: bj-ct-o1}
      HighCpu: [ln-ct-m1]
      OriginErrors: [jl-ct-01]
    verdicts:
      jl-ct-01: [Parent failing]
      ln-ct-m1: [Overload]

  - name: backbone loss explains timeouts and no other errors
    facts:
      ErrorSpike:
        fj-cm-01: [{errors: 6100, timeouts: 6000}]
        fj-cm-02: [{errors: 4000, timeouts: 10}]
      BackboneLoss: [fj-cm-01, fj-cm-02]
      isp: {fj-cm-01: 移动, fj-cm-02: 移动, fj-cm-03: 移动}
      province: {fj-cm-01: 福建, fj-cm-02: 福建, fj-cm-03: 福建}
    verdicts:
      fj-cm-01: [Backbone timeouts]
      fj-cm-02: [Needs manual review]

  - name: without origin figures the cache is only a suspect
    facts:
      ErrorSpike: {ha-cu-02: 5xx 5%}
      HighCpu: [ha-cu-02]
      CacheMisses: [ha-cu-02]
      OriginErrors: null
    status: partial
    verdicts:
      ha-cu-02: [Overload]
    possible:
      ha-cu-02: [Origin failing, Cache failing]
