"""Data sets, resumable runs, fitting, the speed benchmark and reports."""
