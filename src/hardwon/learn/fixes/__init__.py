"""Fixes and dead ends: found in steps, merged across runs, and looked up by their error."""

from hardwon.learn.fixes.course import Course
from hardwon.learn.fixes.follow import courses
from hardwon.learn.fixes.ledger import applied, learn, rebuild, refresh, unlearn
from hardwon.learn.fixes.lookup import advice, find

__all__ = [
    "Course",
    "advice",
    "applied",
    "courses",
    "find",
    "learn",
    "rebuild",
    "refresh",
    "unlearn",
]
