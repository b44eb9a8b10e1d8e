"""Work out the project of a session, even if its folder is gone or on another machine."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from hardwon.capture import clues, worktrees
from hardwon.capture.events import Session
from hardwon.scope import projects
from hardwon.scope.projects import Repository, is_top
from hardwon.store.database import Database
from hardwon.store.queries import projects as known

SHARED_COMMITS = 3
"""Two folders that both showed this many of the same commits hold one repository."""
SHARED_FILES = 8
"""Two folders of one name hold one repository if they share this many files, and at least half
of the files seen in one of them."""

_ENOUGH_MENTIONS = 5
"""Stop looking for a folder's remote after this many mentions per remote (enough to tell the
usual one from a mirror), or after this many transcripts with only one remote."""


class ProjectResolver:
    """Maps sessions to projects, by the store's folders and remotes and what transcripts add."""

    def __init__(self, db: Database, on_merge: Callable[[], None]) -> None:
        """`on_merge` is called when projects have been merged, and their runs are due to move."""
        self._db, self._on_merge = db, on_merge
        self._load()
        self._unsaved: set[str] = set()
        self._found: dict[tuple[str | None, str | None], str | None] = {}
        self._noted: dict[str, str] = {}
        """The project of each clone on this machine that a session has led to."""

    def project_of(self, session: Session) -> str | None:
        """The present name of a session's project; None if it has no folder and no remote."""
        place = (session.folder, session.remote)
        if place not in self._found:
            self._found[place] = self._learn(session)
            self._save()
        name = self._found[place]
        return name and self._present_name(name)

    def former_names(self, project: str | None) -> list[str]:
        """The remotes that a project has had before."""
        former = (name for name in self._merged if self._names[name] == project)
        return [name for name in former if not projects.is_path(name)]

    def repository_around(self, path: str) -> str | None:
        """The top of the nearest repository that holds a path, on disk or as the store knows it."""
        return next((top for top in _upwards(path) if is_top(top) or top in self._names), None)

    def relate(self, folder: str, project: str) -> None:
        """Make a project visible to later sessions that start in `folder`, which lies above it."""
        folder = projects.folder_name(os.path.realpath(folder))
        if os.path.isdir(folder) and project not in known.related(self._db, folder):
            known.relate(self._db, folder, project)

    def survey(self, openings: Sequence[tuple[str, Session]]) -> None:
        """Learn folders' projects from many transcripts, oldest first, before any run is stored."""
        gone: defaultdict[str, list[str]] = defaultdict(list)
        branches: defaultdict[str, set[str]] = defaultdict(set)
        before = set(self._names)
        for path, session in openings:
            self._learn(session)
            if session.folder and not os.path.isdir(session.folder):
                folder = worktrees.main_folder(session.folder)
                gone[folder].append(path)
                branches[folder].update(filter(None, [session.branch]))
        # "HEAD" is a host's word for a detached head, but also for a folder above repositories.
        detached = {name for name, its in branches.items() if its} - self._parents
        repositories = {
            name: paths
            for name, paths in gone.items()
            if name in self._names or (name in detached and not self._project_around(name))
        }
        if repositories.keys() - before:
            self._join_by_clues(repositories)
        if repositories or self._names.keys() - before:
            self._join_worktrees({folder: branches[folder] for folder in repositories})
        self._save()

    def _load(self) -> None:
        self._names = known.every_name(self._db)
        self._merged = set(known.merged(self._db))
        self._parents = {place for name in self._names for place in _above(name)}

    def _present_name(self, name: str) -> str:
        """The name that a folder's or remote's project has now, after any merges."""
        return self._names.get(name, name)

    def _learn(self, session: Session) -> str | None:
        """Work out a session's project, and remember what that shows about its folder."""
        remote = projects.remote_name(session.remote or "")
        if not session.folder:
            return remote
        folder = worktrees.main_folder(session.folder)
        on_disk = os.path.isabs(session.folder) and os.path.isdir(session.folder)
        if on_disk:
            real = os.path.realpath(session.folder)
            if found := projects.repository(real):
                return self._learn_clone(found, None if found.submodules else remote)
            folder = projects.folder_name(real)
        if remote:
            self._assign_folder(folder, remote)
            return remote
        if on_disk:
            return folder
        if around := self._project_around(folder):
            return around
        is_worktree = folder != projects.folder_name(session.folder)
        if is_worktree or worktrees.is_pool(folder) or session.branch not in (None, "", "HEAD"):
            self._assign_folder(folder, folder)
        return folder

    def _learn_clone(self, clone: Repository, remote: str | None) -> str:
        """The project of a session in a local clone. `remote` is the one that the session saw."""
        project = self._record_clone(clone)
        # A worktree will be deleted one day, and its transcripts may come later.
        if self._names.get(top := projects.folder_name(clone.top)) != top:
            self._set_project(top, project)
        if not remote or self._present_name(remote) == project:
            return project
        if project == clone.root:
            self._merge(project, self._present_name(remote))
        elif projects.may_be_renamed(remote, project) and not known.has_records(self._db, remote):
            self._merge(self._present_name(remote), project)
        return remote

    def _record_clone(self, clone: Repository) -> str:
        """Record a local clone in the store, once, and return its project."""
        if clone.root not in self._noted:
            self._save()
            place = projects.of_repository(self._db, clone)
            if not projects.is_recorded(self._db, place):
                place, merged = projects.record_clone(self._db, clone), self._merged
                self._load()
                if self._merged - merged:
                    self._on_merge()
            self._noted[clone.root] = place.name
        return self._present_name(self._noted[clone.root])

    def _assign_folder(self, folder: str, project: str) -> None:
        """Record that a folder which is not a repository on this machine held `project`."""
        current, before = self._present_name(project), self._names.get(folder)
        if before is not None and before != current:
            if before == folder or projects.may_be_renamed(before, current):
                self._merge(before, current)
            else:
                self._merged.discard(folder)
        self._set_project(folder, current)
        if before is None and folder in self._parents:
            # Merge the folders below this one that were mistaken for separate repositories.
            for name, own in list(self._names.items()):
                if name == own and name.startswith(folder + "/") and not os.path.isdir(name):
                    self._merge(name, self._project_around(posixpath.dirname(name)) or name)

    def _project_around(self, folder: str) -> str | None:
        """The project of the nearest repository at or above a folder that is gone."""
        for place in _upwards(folder):
            if is_top(place) and (found := projects.repository(os.path.realpath(place))):
                return self._record_clone(found)
            if place in self._names:
                return self._names[place]
        return None

    def _set_project(self, name: str, project: str) -> None:
        if self._names.get(name) != project:
            self._names[name] = project
            self._unsaved.add(name)
            self._parents.update(_above(name))

    def _merge(self, old: str, new: str) -> None:
        """Make `new` the project of `old`, and of every name that led to `old`."""
        if old == new:
            return
        self._merged.add(old)
        for name in [old, *(name for name, its in self._names.items() if its == old)]:
            self._set_project(name, new)

    def _join_by_clues(self, transcripts: dict[str, list[str]]) -> None:
        """Merge projects whose folders are gone: by remotes, then by paths, then by content."""

        def without_remote() -> list[str]:
            return sorted(
                {self._present_name(folder) for folder in transcripts} & transcripts.keys()
            )

        for folder in without_remote():
            # The agent may have worked on other repositories too; a clone has its remote's name.
            own: Counter[str] = Counter()
            unopposed = 0
            for path in transcripts[folder]:
                own.update(n for n in clues.remotes(path) if projects.may_be_renamed(n, folder))
                if len(own) == 1:
                    unopposed += 1
                if own.total() >= _ENOUGH_MENTIONS * len(own) > 0 or unopposed >= _ENOUGH_MENTIONS:
                    break
            for name, _ in own.most_common(1):
                self._merge(folder, self._present_name(name))
        endings = defaultdict(list)  # as in ~/src/acme/shop, for github.com/acme/shop
        for remote in {name for name in self._names.values() if not projects.is_path(name)}:
            endings[_last_two_parts(remote)].append(remote)
        for folder in without_remote():
            if len(alike := endings[_last_two_parts(folder)]) == 1 and alike != [folder]:
                self._merge(folder, alike[0])
        if len({self._present_name(folder) for folder in transcripts}) > 1:
            self._join_by_content(transcripts)

    def _join_by_content(self, transcripts: dict[str, list[str]]) -> None:
        """Merge projects whose transcripts show the same commits or files, or a moved remote."""
        held: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for folder, paths in sorted(transcripts.items()):
            held[self._present_name(folder)] += ((folder, path) for path in paths)
        seen = {project: clues.content(its) for project, its in held.items()}
        # A merge keeps the earlier name in this order: with a remote first, then the most used.
        ranked = sorted(held, key=lambda n: (n not in transcripts, len(held[n]), n), reverse=True)
        showed: dict[bytes, str] = {}
        namesakes: defaultdict[str, list[str]] = defaultdict(list)
        for project in ranked:
            commits, files = seen[project].commits, seen[project].files
            shared = Counter(showed[commit] for commit in commits if commit in showed)
            same = [other for other, n in shared.most_common() if n >= SHARED_COMMITS]
            others = namesakes[projects.last_word(project)]
            if project not in transcripts:  # two remotes are one only if it was moved
                same = [other for other in same if projects.may_be_renamed(project, other)]
            elif len(files) >= SHARED_FILES:
                same += (other for other in others if _share_enough_files(files, seen[other].files))
            if same:
                self._merge(project, self._present_name(same[0]))
            elif len(files) >= SHARED_FILES:
                others.append(project)
            for commit in commits:
                showed.setdefault(commit, same[0] if same else project)
        for project, content in sorted(seen.items()):
            for old, new in content.moves:
                if self._present_name(old) == self._present_name(project):
                    self._merge(self._present_name(old), self._present_name(new))

    def _join_worktrees(self, branches: dict[str, set[str]]) -> None:
        """Merge deleted worktrees that have no remote into their repositories, by their paths."""
        clones = set(known.cloned_folders(self._db))
        pools = set(filter(worktrees.is_pool, self._names))
        namesakes: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for name in sorted(self._names.keys() - pools):
            if projects.is_path(name):
                for word in {projects.last_word(name), projects.last_word(self._names[name])}:
                    namesakes[worktrees.home_of(name), word].add(name)
        for folder in sorted({*self._names, *branches} - clones):
            if self._present_name(folder) != folder or is_top(folder):
                continue
            if folder in pools:
                alike = namesakes[worktrees.home_of(folder), projects.last_word(folder)]
                if len(found := set(map(self._present_name, alike))) == 1:
                    self._merge(folder, found.pop())
                elif not alike:  # another tool's pool of that name may be all that is left
                    alike.add(folder)
            elif not os.path.isdir(folder):
                mains = worktrees.sibling_repositories(folder, branches.get(folder, set()))
                if main := next((one for one in mains if is_top(one) or one in self._names), None):
                    self._merge(folder, self._present_name(self._project_around(main) or folder))

    def _save(self) -> None:
        changed, self._unsaved = {name: self._names[name] for name in self._unsaved}, set()
        if changed:
            known.save(self._db, changed, self._merged)
        if not self._merged.isdisjoint(changed):
            self._on_merge()


def _share_enough_files(files: set[bytes], others: set[bytes]) -> bool:
    return len(files & others) >= max(SHARED_FILES, min(len(files), len(others)) / 2)


def _last_two_parts(name: str) -> tuple[str, ...]:
    return tuple(name.lower().split("/")[-2:])


def _above(name: str) -> Iterator[str]:
    """Every prefix of a path or remote that ends before a slash, the longest first."""
    while name := name.rpartition("/")[0]:
        yield name


def _upwards(folder: str) -> Iterator[str]:
    """A folder and its parents, up to but not including a home folder or the root."""
    yield folder
    while not worktrees.is_home(folder := posixpath.dirname(folder)) and folder.strip("/"):
        yield folder
