"""A run's output folder, which is locked while in use and survives a kill at any moment.

Files are written under `unfinished/`, and renamed into place once they are complete.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from stepvote_backend.models.checkpoint import TRAINING_RECORD as RECORD
from stepvote_backend.training.recipes import Run, TrainError
from stepvote_backend.training.result import Result

_DRAFT = f".{RECORD}.draft"
_LOCK = f".{RECORD}.lock"
_SAVED = "step-"


class Record(BaseModel):
    settings: Run
    data_sha256: str
    result: Result | None = None


class Folder:
    def __init__(self, path: Path, record: Record) -> None:
        self.path = path
        self.record = record
        self.work = path / "unfinished"

    def last_checkpoint(self) -> Path | None:
        return max(self.work.glob(f"{_SAVED}*"), key=step_of, default=None)

    def commit_checkpoint(self, written: Path, step: int) -> None:
        """Marks a checkpoint as complete by renaming it, and only then removes earlier ones."""
        earlier = list(self.work.glob(f"{_SAVED}*"))
        written.rename(self.work / f"{_SAVED}{step}")
        for checkpoint in earlier:
            shutil.rmtree(checkpoint)

    def finish(self, save_model: Callable[[Path], None], result: Result) -> None:
        model = self.work / "model"
        # A kill during an earlier try leaves partial files there.
        shutil.rmtree(model, ignore_errors=True)
        save_model(model)
        # Nothing loads a folder without config.json, so half a model is never served.
        for file in sorted(model.iterdir(), key=lambda file: file.name == "config.json"):
            file.replace(self.path / file.name)
        self.record.result = result
        self.write_record()

    def write_record(self) -> None:
        (self.path / _DRAFT).write_text(self.record.model_dump_json(indent=2), encoding="utf-8")
        (self.path / _DRAFT).replace(self.path / RECORD)


def step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.removeprefix(_SAVED))


@contextmanager
def lock_run_folder(path: Path, run: Run, data_sha256: str) -> Iterator[Folder]:
    """Locks the folder for this process. It must be new, empty or this same run's."""
    if path.exists() and not _is_ours_or_empty(path):
        raise TrainError(f"{path} exists and is not a training run's folder. Choose another --out.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / _LOCK).acquire(blocking=False)
    except Timeout:
        raise TrainError(f"Another run is training into {path}.") from None
    with lock:
        folder = Folder(path, Record(settings=run, data_sha256=data_sha256))
        earlier = _read_record(path / RECORD)
        # A run that failed before its first checkpoint may be replaced by a corrected one.
        if earlier and (earlier.result or folder.last_checkpoint()):
            _refuse_changes(path, earlier, folder.record)
            folder.record = earlier
        else:
            folder.write_record()
        yield folder
        shutil.rmtree(folder.work, ignore_errors=True)


def _is_ours_or_empty(path: Path) -> bool:
    if not path.is_dir():
        return False
    names = {entry.name for entry in path.iterdir()}
    return RECORD in names or names <= {_DRAFT, _LOCK}


def _read_record(file: Path) -> Record | None:
    try:
        return Record.model_validate_json(file.read_bytes()) if file.exists() else None
    except ValidationError:
        raise TrainError(f"{file} is damaged. Choose another --out.") from None


def _refuse_changes(path: Path, earlier: Record, now: Record) -> None:
    changes = [
        f"{name.replace('_', '-')} was {value}"
        for name, value in asdict(earlier.settings).items()
        if value != getattr(now.settings, name)
    ]
    if earlier.data_sha256 != now.data_sha256:
        changes.append("the file had other rows")
    if not changes:
        return
    state = "a finished" if earlier.result else "an unfinished"
    advice = "Choose" if earlier.result else "Repeat its command to resume it, or choose"
    raise TrainError(
        f"{path} holds {state} run in which {', and '.join(changes)}. {advice} another --out."
    )
