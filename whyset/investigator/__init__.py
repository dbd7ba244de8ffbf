"""Where a fault that no rule covers began, and what changed.

1. Read (`signals`). The database averages each signal into 15 bins a window. With relations, it reads the keys that
   they reach from an unexplained one, and a sample of others. With none, it reads every key.
2. Scale (`changes`). Values go on a logarithmic scale that has room for zero, so counters of any size compare. A ratio
   near 1 or 100 is judged by its failures.
3. Shift. This is how far a fifth of the window has moved from the median of the window before. So one spike doesn't
   count, and nor does a level that moved long ago, or a return to the usual one. If an alerting key shows nothing,
   earlier levels are tried, up to eight windows back.
4. Score. The shift is divided by the geometric mean of how far the signal usually strays and of 10%, so it must be both
   unusual and large. From 5 it is clear, and from 10 strong.
5. Rank (`origins`). An origin is the key that accounts for most change in the keys that depend on it. It accounts for a
   change in the same signal as far as its own is as large. It accounts for another signal if it moved first, can't show
   that signal, or has trouble behind most of the keys that depend on it. Moving later halves the credit. With no
   relations, a change also counts for more the fewer keys share it.
6. Repeat, for the alerting keys that this origin doesn't account for.
"""
