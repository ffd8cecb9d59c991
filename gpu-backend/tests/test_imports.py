"""The import contracts in pyproject.toml. import-linter has no module for `python -m` to run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command()"


def lint_imports(folder):
    command = [sys.executable, "-X", "utf8", "-c", LINT_IMPORTS, "--no-cache", "--no-logo"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_imports_point_inward_with_no_cycle():
    result = lint_imports(ROOT)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("file", "imported", "contract"),
    [
        ("models/hub.py", "scorer", "Imports point inward"),
        ("models/hub.py", "engine.cache", "Imports point inward"),
        ("unlisted.py", "errors", "Imports point inward"),
        ("engine/cache.py", "engine.engine", "No import cycles"),
    ],
)
def test_an_import_that_breaks_a_contract_is_refused(tmp_path, file, imported, contract):
    package = shutil.copytree(ROOT / "stepvote_backend", tmp_path / "stepvote_backend")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    with (package / file).open("a") as source:
        source.write(f"import stepvote_backend.{imported}\n")
    result = lint_imports(tmp_path)
    assert result.returncode == 1
    assert f"{contract} BROKEN" in result.stdout
