"""The `agentlog` command: its list of subcommands, and how it reports an error."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from keyword import iskeyword

import click

from agentlog import __version__, faults, settings
from agentlog.capture.startup import otel_setup
from agentlog.cli.options import without_collection
from agentlog.journal import nearby_stores
from agentlog.journal.reader import JournalError
from agentlog.terminal import one_line

USAGE_ERROR = 2
INTERRUPTED = 130

# The sections of `--help`. Each command is the function of that name in its module, loaded when asked for.
GROUPS = {
    "Start here": {
        "run": "run_command",
        "context": "session_commands",
        "why": "why_commands",
        "show": "show_command",
        "replay": "replay_commands",
    },
    "Inspect runs": {
        "sessions": "session_commands",
        "failures": "failures_command",
        "steps": "session_commands",
        "calls": "call_commands",
        "probe": "call_commands",
        "flow": "why_commands",
        "search": "search_commands",
        "stats": "search_commands",
        "transcript": "transcript_command",
        "serve": "serve_command",
        "mcp": "mcp_command",
    },
    "Fix and compare": {
        "fork": "fork_command",
        "fix": "fix_command",
        "make-test": "make_test_command",
        "diff": "compare_commands",
        "validate": "compare_commands",
    },
    "Control a running program": {
        "pause": "pause_commands",
        "step": "pause_commands",
        "resume": "pause_commands",
    },
    "Move traces in and out": {
        "import": "import_commands",
        "pull": "import_commands",
        "export": "export_command",
    },
    "Check your setup": {
        "init": "init_command",
        "demo": "demo_command",
        "doctor": "doctor_command",
    },
}
COMMANDS = {name: module for group in GROUPS.values() for name, module in group.items()}

# These start runs or read none, or, like `mcp`, look for the store again at each request.
_NEED_NO_RUNS = ("run", "import", "pull", "init", "demo", "doctor", "mcp")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            from agentlog.journal.lookup import nearest

            raise click.UsageError(f'no command "{cmd_name}"{nearest(cmd_name, set(COMMANDS))}', ctx)
        with otel_setup.guarded(), without_collection():
            module = importlib.import_module(f"agentlog.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_") + "_" * iskeyword(cmd_name))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.get_command(ctx, name).get_short_help_str(100))
                        for name in names
                    ]
                )


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="agentlog")
@click.pass_context
def agentlog(ctx: click.Context) -> None:
    """Record what an agent did, and find out why it failed.

    \b
    Example:
      agentlog run -- python app.py
      agentlog context

    Run `agentlog COMMAND --help` for a command's options.
    """
    ctx.call_on_close(lambda: settings.use_store(None))
    if ctx.invoked_subcommand in _NEED_NO_RUNS:
        return
    with contextlib.suppress(FileNotFoundError):  # The working directory is gone.
        if (found := nearby_stores.store_to_read()) != settings.current().store:
            settings.use_store(found)
            faults.say(one_line(f"reading the runs in {os.path.relpath(found)}"))


def main() -> None:
    try:
        sys.exit(agentlog.main(prog_name="agentlog", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "agentlog"
        _exit_with_error(f"{error.format_message()} (see {path} --help)")
    except click.ClickException as error:
        _exit_with_error(error.format_message())
    except (JournalError, OSError) as error:
        _exit_with_error(str(error))
    except click.Abort:
        sys.exit(INTERRUPTED)


def _exit_with_error(message: str) -> None:
    click.echo(f"agentlog: {one_line(message)}", err=True)
    sys.exit(USAGE_ERROR)
