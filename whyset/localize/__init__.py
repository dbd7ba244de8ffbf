"""Finding the slices of a metric that explain its anomaly.

A leaf is one combination of all the dimensions. A ratio becomes a total: the events seen, against those expected at the
usual rate. A ratio near 1, such as availability, is judged by its failures.

1. Noise. A leaf's deviation is 2(actual - expected)/(actual + expected). Normally it follows Student's t, with a part
   in proportion to the leaf and a counting part that dominates in small leaves. These are fitted to the data.
2. Evidence. A cause changes its leaves by about the same factor, and spares a few. For ten such factors, each leaf
   gives a log-likelihood ratio of "changed" against "normal". A slice's evidence is its leaves' sum at the best factor.
   Normal leaves count against a slice that is too wide, and a slice that is too narrow forgoes evidence.
3. Cost. A slice must pay for its name: the logarithm of the number of slices like it, plus a margin. So a parent beats
   the list of its children, and noise seldom pays.
4. Search. Take the slice that gains most, set its leaves aside, and repeat while one gains. Then try doing without each
   slice. A better answer replaces the first, and worse ones are the alternatives.
5. Again. Fit the noise and any common change on the leaves outside those slices, and search once more.
6. Trim. A slice is narrowed to a part that holds 95% of its change. With history, a slice is dropped if it moves the
   total by less than twice its usual wander.
7. Look again. If nothing stands out, but the whole metric jumped by over 15% since the period before, compare with that
   period alone. Trouble that comes and goes is part of its own history.
"""
