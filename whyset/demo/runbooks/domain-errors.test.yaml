tests:
  - name: a POP is to blame only for errors like its own
    facts:
      Failing:
        a.com / fra-1: [{pct: 40}]
        a.com / fra-2: [{pct: 40}]
        b.com / fra-1: [{pct: 4}]
      WholePop: {fra-1: [{pct: 3.5}], fra-2: [{pct: 0.1}]}
      origin: {a.com / fra-1: app, a.com / fra-2: app, b.com / fra-1: assets, b.com / fra-2: assets}
    verdicts:
      a.com / fra-1: [Origin down]
      a.com / fra-2: [Origin down]
      b.com / fra-1: [POP fault]

  - name: a change counts only if it came first
    facts:
      Failing:
        a.com / fra-1: [{pct: 25, since: 2026-03-01 08:05}]
        b.com / fra-1: [{pct: 25, since: 2026-03-01 08:05}]
      Change: {a.com: [{at: 2026-03-01 08:01}], b.com: [{at: 2026-03-01 08:10}]}
      origin: {a.com / fra-1: app, b.com / fra-1: assets, b.com / fra-2: assets}
    verdicts:
      a.com / fra-1: [Bad setting]
      b.com / fra-1: [Needs manual review]
