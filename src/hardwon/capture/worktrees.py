"""What the path of a deleted worktree says about its repository."""

import os
import posixpath
import re
from collections.abc import Iterator

from hardwon.scope import projects

# A home or temporary folder of any system, which belongs to no one project.
_HOME = r"(?:[A-Za-z]:)?/?(?:(?:Users|home)(?:/[^/]++)?|root|tmp)?"
# Inside the repository, or beside it as `shop.worktrees/`.
_NEARBY = r"/\.(?:claude/|git/)?worktrees?/|(?<=[^/])[.-]worktrees/"
# Where tools keep the worktrees of all repositories, with a folder named after each.
_POOLS = (
    r".*/conductor/workspaces/[^/]+(?=/)",
    r".*/\.codex/worktrees/[^/]+/[^/]+",
    r".*/\.(?:(?!claude/|git/)[\w-]+/|[\w-]+-)worktrees/[^/]+(?=/)",
    r".*/\.?worktrees/[^/]+(?=/[^/]+$)",
)
# Suffixes that mark a folder, such as `shop-fix-login`, as a worktree and not a repository.
_BRANCH_LIKE = (
    r"(?:fix|bugfix|hotfix|feat|feature|chore|refactor|worktree|wt)[-_].+|(?:pr|issue|wt)-?\d.*"
)
_MAIN_BRANCHES = ("main", "master", "trunk", "develop", "HEAD")


def main_folder(folder: str) -> str:
    """For a worktree in one of the usual places, the folder that stands for its repository.

    >>> main_folder("/src/shop/.claude/worktrees/fix/web"), main_folder("/src/shop/web")
    ('/src/shop', '/src/shop/web')
    >>> main_folder("/home/ada/conductor/workspaces/shop/lisbon")
    '/home/ada/conductor/workspaces/shop'
    >>> main_folder("/home/ada/.worktrees/shop/fix")
    '/home/ada/.worktrees/shop'
    """
    folder = projects.folder_name(folder)
    before = re.split(_NEARBY, folder, maxsplit=1)[0]
    if before != folder and not is_home(before) and not posixpath.basename(before).startswith("."):
        return before
    return _pool(folder) or folder


def is_pool(folder: str) -> bool:
    """Whether `folder` is a pool: where a tool keeps one repository's worktrees.

    >>> is_pool("/home/ada/worktrees/shop"), is_pool("/home/ada/workspaces/shop")
    (True, False)
    """
    return _pool(f"{folder}/any") == folder


def sibling_repositories(folder: str, branches: set[str]) -> Iterator[str]:
    """The possible repositories of a worktree whose folder is named REPOSITORY-BRANCH.

    >>> list(sibling_repositories("/src/shop-fix-login", set()))
    ['/src/shop']
    >>> list(sibling_repositories("/src/shop-admin", {"main"}))
    []
    >>> list(sibling_repositories("/src/shop-admin", {"ada/admin"}))
    ['/src/shop']
    """
    above, name = posixpath.split(folder)
    own = [branch for branch in branches if branch not in _MAIN_BRANCHES]
    endings = {e for branch in own for e in (branch.replace("/", "-"), branch.split("/")[-1])}
    for mark in reversed(list(re.finditer(r"(?<=\w)[-_.]", name))):
        ending = name[mark.end() :]
        if ending in endings or re.fullmatch(_BRANCH_LIKE, ending):
            yield posixpath.join(above, name[: mark.start()])


def is_home(folder: str) -> bool:
    """Whether a folder is a home, temporary or root folder, of this system or another."""
    own = projects.folder_name(os.path.expanduser("~"))
    return folder == own or re.fullmatch(_HOME, folder) is not None


def home_of(folder: str) -> str:
    """The home folder that a path lies in; empty for any other path.

    >>> home_of("/Users/ada/src/shop"), home_of("/srv/shop")
    ('/Users/ada', '')
    """
    match = re.match(r"(?:[A-Za-z]:)?/(?:Users|home)/[^/]+", folder)
    return match[0] if match else ""


def _pool(folder: str) -> str | None:
    """The folder in which a tool keeps this worktree among its repository's others, if any."""
    return next((match[0] for shape in _POOLS if (match := re.match(shape, folder))), None)
