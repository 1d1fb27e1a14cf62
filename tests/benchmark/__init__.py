"""The benchmark. docs/performance.md says what each figure means."""
