"""The notation, the plan it compiles to, the evaluator and the checker. Pure: no I/O."""
