"""Find what a person asked for in the words that they typed.

"Great. Commit and update the changelog" holds one wish, "update the changelog". The praise is no
request, and "commit" only ends the task.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.learn.playbook import vocabulary as words
from hardwon.records import Run, derived_id
from hardwon.records.run import REPORTED
from hardwon.text.terms import is_stop, terms_of_word
from hardwon.text.terms import words as split_words

ASK, CORRECTION, RULE = range(3)
"""A wish's force: a plain request, one that sets the agent right, or one stated as lasting."""

MOST_CHARS = 1_200
"""Of one message, how much is read."""
LONGEST = 160
MOST_TERMS = 12
MOST_WISHES = 12

# A plan, an issue or a template has markup that nobody types into a prompt.
_DOCUMENT = r"(?m)^(?:#{1,4} \w|\*\*\w[^\n*]{2,60}\*\*|<[\w-]++[ >])"
_PASTED_LINE = (
    r"[\s>❯$#+|{}\[\]⏺⎿•│/<]|```|---|\S*+(?::\d|[/\\=(])|(?i:error|fatal|warning|panic|traceback)\b"
    r"|\d++\. (?:High|Medium|Low)\b"
)
_SENTENCE_END = r"(?<=[\w)`\"'])(?:(?<!\be\.g)(?<!\bi\.e)[.!;]++(?:\s++|$)|\.{2,}+)|(?<=\?)\s++"
_LEAD = (
    r"(?i)(?:(?:\d[.)]|[-*]|ok(?:ay)?|alright|cool|great|good|nice|perfect|thanks|thank you|so|oh"
    r"|ah|ugh|hm+|well|yes|yeah|yep|sure|and|also|but|then|now|next|just|maybe|actually|again|wait"
    r"|sorry|afterwards|finally|(?P<no>no(?=[,.!:-])|nope|wrong|i (?:said|told you(?: to)?)))"
    r"(?:[\s,.!:-]++|$))*+"
)
_ASKING = (
    r"(?i)(?:(?:(?:can|could|would|will) (?:you|we)|please|pls|let'?s|feel free to|go ahead and"
    r"|(?:we|you) (?:should|must|need to|have to)|i(?: would|'d)? (?:want|like|need) (?:you|us) to"
    r"|(?:make|be) sure (?:to|you|we)|(?:remember|don'?t forget) to|you (?:forgot|need) to"
    r"|(?:why )?(?:didn'?t|did) you(?: not)?(?= \w++(?! mean))(?<!why did you)"
    r"|also|just|maybe|then|now)[\s,]++)++"
)
_LASTING = (
    r"(?i)\b(?:from now on|going forward|in (?:the )?future|as a rule|(?:every|each) time you"
    r"|whenever you|keep in mind|remember(?: that|[:,])"
    r"|(?:in|for) this (?:repo\w*+|project|code ?base))"
)
_ALWAYS = (
    r"(?i)(?:(?:we|you|i) (?:should |must )?)?(?:always|never|don'?t ever)\b|we (?:only|don'?t) "
)
_NEGATIVE = (
    r"(?i)(?:(?:we|you) )?(?:should |must )?(?:never|don'?t|do not|not|stop|avoid|no more)\b"
)
_CONTRAST = r"(?i),? (?:instead of|rather than|and not|but not|without)\b|, (?:not|never)\b"
_ONCE = (
    r"(?i)\b(?:for now|this time|yet|for this (?!repo|project|code)|just this|right now|today"
    r"|for the moment|this one)"
)
_CONDITION = r"(?i)(?:if|when|whenever|once|after|before|while)\b"
_JOINT = r"(?i),? (?:and then|and also|and afterwards|and|then|but) |, "


class Wish(NamedTuple):
    """One request, in a person's words and as terms."""

    text: str
    force: int
    wants: list[str]
    """The verb, then what it is about. Empty if the wish only forbids."""
    shuns: list[str]
    """The same for what is not to be done."""
    opens: bool
    """Whether it is the task itself, as against something asked on top of it."""
    source: str
    """The same for the copies of one message, which a fork or a template makes."""


def of_run(run: Run) -> list[Wish]:
    """What people asked for in a run. A program's tasks and a sub-agent's are nobody's words."""
    if run.source == REPORTED or (run.agent or "").endswith("/subagent"):
        return []
    found = []
    if "continues" not in run.metadata:
        # Nobody types a long task twice to the letter.
        source = derived_id(run.task) if len(run.task) > 50 else ""
        for at, wish in enumerate(of_message(run.task)):
            is_task = not at and wish.force == ASK and run.task.find(wish.text) < 25
            found.append(wish._replace(opens=is_task, source=source if wish.force == ASK else ""))
    for text in run.followups:
        source = derived_id(text) if len(text) > 200 else ""
        found += (wish._replace(source=source) for wish in of_message(text))
    for step in run.steps:
        if step.refused == "user":
            found += of_message(step.output, corrects=True)
    strongest = sorted(found, key=lambda wish: -wish.force)[:MOST_WISHES]
    return [wish for wish in found if wish in strongest]


def of_message(message: str, *, corrects: bool = False) -> list[Wish]:
    """The wishes in one message. `corrects`: it is the reason given for refusing a tool call.

    >>> [wish.text for wish in of_message("ok, commit and then update the changelog")]
    ['update the changelog']
    >>> [(wish.wants, wish.shuns) for wish in of_message("No, use uv instead of pip")]
    [(['use', 'uv'], ['use', 'pip'])]
    """
    found: list[Wish] = []
    follows = False
    for sentence in _sentences(message):
        lead = re.match(_LEAD, sentence)
        assert lead is not None
        corrects |= bool(lead["no"])
        own = list(_of_sentence(sentence[lead.end() :], corrects=corrects))
        # "Never use npm. Always use pnpm." is one wish.
        if follows and own and (both := _joined(found[-1], own[0])):
            found[-1] = both
            del own[0]
        follows = bool(own)
        found += own
    return [wish for wish in found if not is_harmful(wish)]


def is_harmful(wish: Wish) -> bool:
    """Whether a wish asks to destroy work, to get round a check, or to go without one."""
    if wish.shuns[:1] and words.SAFEGUARDS.intersection(wish.shuns[:3]) and not wish.wants:
        return wish.shuns[0] in ("run", "add", "ask", "wait", "bother", *words.SAFEGUARDS)
    clauses = re.split(r"(?i)[.;] |, (?=not|never|don)|(?= instead of| rather than)", wish.text)
    asked = [c for c in clauses if not re.match(f"{_NEGATIVE}| instead| rather", c)]
    return any(re.search(words.HARMFUL, clause.lower()) for clause in asked)


def terms(text: str) -> list[str]:
    """What a request is about, in order: "write some unit tests" gives add, unit, test."""
    text = text.lower()
    for phrase, word in words.PHRASES:
        text = text.replace(phrase, word)
    text = re.sub(r"https?://\S++|\.(?:md|txt)\b|[\w.@~-]*+/", " ", text)
    found = []
    for at, word in enumerate(split_words(text)):
        term = (terms_of_word(word) or ("",))[0]
        is_verb = term == "do" and not at
        if is_verb or not (is_stop(term) or term in words.PADDING or term.isdigit() or not term):
            found.append(words.STANDS_FOR.get(term, term))
    return list(dict.fromkeys(found))


def _sentences(message: str) -> Iterator[str]:
    """The sentences that were typed, up to where something was pasted."""
    text = message[:MOST_CHARS].replace("’", "'")
    if re.search(_DOCUMENT, text):
        return
    is_long = len(message) > MOST_CHARS
    for line in filter(str.strip, text.split("\n")):
        if re.match(_PASTED_LINE, line):
            return
        typed, colon, _ = line.partition(': "')
        yield from filter(None, re.split(_SENTENCE_END, typed.strip()))
        if colon or is_long or line.rstrip(" \\").endswith(":"):
            return


def _of_sentence(sentence: str, *, corrects: bool) -> Iterator[Wish]:
    if len(sentence) > 2 * LONGEST or re.search(_ONCE, sentence):
        return
    lasts = re.search(_LASTING, sentence)
    if lasts and lasts.start() == 0:
        sentence = sentence[lasts.end() :].lstrip(" ,:") if "you" not in lasts[0] else sentence
    is_question = sentence.endswith("?") and not re.match(_ASKING, sentence)
    if is_question:
        return
    for condition, clause in _clauses(sentence.rstrip("?.!:, ")):
        if wish := _of_clause(condition, clause, lasts=bool(lasts), corrects=corrects):
            yield wish


def _clauses(sentence: str) -> Iterator[tuple[str, str]]:
    """The sentence, cut wherever another request begins; each piece with its condition, if any."""
    starts = [(0, 0)]
    forbids = re.match(_NEGATIVE, _without_asking(sentence))
    for joint in re.finditer(_JOINT, sentence):
        rest = sentence[joint.end() :]
        is_contrast = forbids or re.match(r"(?i)(?:not|never|don'?t) ", rest)
        if not is_contrast and (re.match(_ASKING, rest) or _verb(rest) in words.DOING_VERBS):
            starts.append(joint.span())
    condition = ""
    for (_, start), (end, _) in zip(starts, [*starts[1:], (len(sentence), 0)], strict=True):
        piece = sentence[start:end]
        if re.match(_CONDITION, piece):
            condition = f"{piece}, "
        else:
            yield condition, piece
            condition = ""


def _of_clause(condition: str, clause: str, *, lasts: bool, corrects: bool) -> Wish | None:
    text = _without_asking(clause)
    is_asked = text != clause
    always = re.match(_ALWAYS, text)
    negative = re.match(_NEGATIVE, text)
    body = text[max(found.end() if found else 0 for found in (always, negative)) :].strip()
    body = re.sub(r"(?i)^(?:we|i) (?=use|prefer)", "", body) if lasts or corrects else body
    verb = _verb(body)
    is_request = verb in words.DOING_VERBS or is_asked or always or (negative and verb != "")
    if not is_request or len(condition + text) > LONGEST:
        return None
    first, *rest = re.split(_CONTRAST, body, maxsplit=1)
    if negative and not rest:
        first, *rest = re.split(
            r"(?i)[,;:]? (?:[-—] )?(?=(?:always|only|just) use|use )", body, maxsplit=1
        )
    sides = [terms(re.sub(_LASTING, "", side)) for side in (first, "".join(rest))]
    if not sides[0] or len(sides[0]) > MOST_TERMS:
        return None
    if sides[1] and sides[1][0] not in words.DOING_VERBS:
        sides[1].insert(0, sides[0][0])
    wants, shuns = sides[::-1] if negative else sides
    # "Always" and "never" are as often said of the product: "never show the user's name".
    about = {*wants[:4], *shuns[:4]}
    is_practice = not about.isdisjoint(words.PRACTICES | words.TOOLS)
    states = bool(
        always or (lasts and (negative or verb in ("use", "keep") or "this " not in text))
    )
    force = RULE if states and (is_practice or (lasts and always)) else ASK
    if lasts and not re.search(r"(?i)\bthis (?:repo|project|code)", clause):
        force = RULE
    if force == ASK and (always or negative or rest or corrects):
        force = CORRECTION
    if force != RULE and verb in words.ASKING_VERBS and about.isdisjoint(words.SUBJECTS):
        return None
    if force == ASK and words.CHORES.issuperset(wants):
        return None
    return Wish(condition + text, force, wants, shuns[:MOST_TERMS], False, "")


def _joined(first: Wish, second: Wish) -> Wish | None:
    """One wish of two sentences, if one forbids something and the other says what to do instead."""
    one, other = first.wants or first.shuns, second.wants or second.shuns
    is_pair = bool(first.wants) != bool(second.wants) and not (first.shuns and second.shuns)
    text = f"{first.text}. {second.text}"
    if not is_pair or one[0] != other[0] or len(text) > LONGEST:
        return None
    force = max(first.force, second.force)
    return Wish(text, force, first.wants or second.wants, first.shuns or second.shuns, False, "")


def _without_asking(clause: str) -> str:
    asking = re.match(_ASKING, clause)
    return clause[asking.end() :] if asking else clause


def _verb(text: str) -> str:
    """The first word's term, unless its ending shows that it is no imperative."""
    word = text.partition(" ")[0].lower().rstrip(",:")
    if not word.isalpha() or (word.endswith(("s", "ed")) and not word.endswith(("ss", "eed"))):
        return ""
    return terms_of_word(word)[0]
