"""Fixes and dead ends: found in steps, merged across runs, and looked up by their error."""

from hardwon.learn.fixes.error_trace import ErrorTrace
from hardwon.learn.fixes.finding import advice, find
from hardwon.learn.fixes.tracing import trace_errors

__all__ = ["ErrorTrace", "advice", "find", "trace_errors"]
