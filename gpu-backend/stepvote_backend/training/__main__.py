"""The command line: `python -m stepvote_backend.training prm|sft|dpo FILE --out FOLDER`."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

from stepvote_backend.console import say
from stepvote_backend.errors import StartError
from stepvote_backend.training.folder import lock_run_folder
from stepvote_backend.training.options import parse, run_of
from stepvote_backend.training.recipes import Run, TrainError
from stepvote_backend.training.result import Result, serve_command
from stepvote_backend.training.rows import fingerprint, read_rows


def main(argv: list[str]) -> int:
    try:
        options = parse(argv)
        run, out = run_of(options), options.out.expanduser().resolve()
        # Libraries print, and stdout is for the result alone.
        with redirect_stdout(sys.stderr):
            result = _train(run, options.file, out)
    except KeyboardInterrupt:
        say("Stopped. Repeat the command to resume from the last checkpoint.")
        return 130
    except (TrainError, StartError) as error:
        say(str(error))
        return 1
    except Exception as error:
        # A full disk or a damaged model surfaces as any of a dozen types, from six libraries.
        cause = str(error).strip().partition("\n")[0][:300]
        say(f"Training failed: {type(error).__name__}: {cause}")
        return 1

    serve = serve_command(run, out)
    if options.json:
        report = {
            "folder": str(out),
            "settings": asdict(run),
            **result.model_dump(),
            "serve": serve,
        }
        print(json.dumps(report, indent=2))
    else:
        print(f"{result}\nSaved to {out}. To serve it:\n  {serve}")
    return 0


def _train(run: Run, file: Path, out: Path) -> Result:
    rows = read_rows(file, run)
    with lock_run_folder(out, run, fingerprint(rows)) as folder:
        if folder.record.result:
            say(f"{out} already holds this run, finished.")
            return folder.record.result
        # Imported only now: PyTorch takes seconds, which a bad row should not wait for.
        from stepvote_backend.training.fit import fit

        return fit(run, rows, folder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
