tests:
  - name: a symptom without an alert is normal
    facts:
      HighCpu: [zj-cu-03]
    status: normal
    verdicts: {}

  - name: a release is to blame only where no ticket covers it
    facts:
      ErrorSpike: {gd-cu-01: 5xx 6%, lon-lu-02: 5xx 3.5%}
      Release: {gd-cu-01: waf 3.4.0-rc1, lon-lu-02: edge-proxy 4.12.0}
      Maintenance: [lon-lu-02]
      HighCpu: [lon-lu-02]
    verdicts:
      gd-cu-01: [Bad release]
      lon-lu-02: [Planned upgrade]

  - name: backbone loss explains timeouts and no other errors
    facts:
      ErrorSpike: {fj-cm-01: "5xx 6.1%, mostly timeouts", fj-cm-02: 5xx 4%}
      BackboneLoss: [fj-cm-01, fj-cm-02]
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
