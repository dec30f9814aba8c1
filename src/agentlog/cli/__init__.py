"""The `agentlog` command: a thin door onto the views."""

from __future__ import annotations

import importlib
import sys
from keyword import iskeyword

import click

from agentlog.capture.startup import otel_setup
from agentlog.journal.reader import JournalError
from agentlog.terminal import one_line

USAGE_ERROR = 2
INTERRUPTED = 130

# In the order of `--help`. Each is the function of that name in its module, loaded when asked for.
COMMANDS = {
    "demo": "demo_command",
    "run": "run_command",
    "context": "session_commands",
    "sessions": "session_commands",
    "steps": "session_commands",
    "show": "show_command",
    "why": "why_commands",
    "flow": "why_commands",
    "transcript": "transcript_command",
    "search": "search_commands",
    "stats": "search_commands",
    "diff": "compare_commands",
    "validate": "compare_commands",
    "fork": "fork_command",
    "pause": "pause_commands",
    "step": "pause_commands",
    "resume": "pause_commands",
    "export": "export_command",
    "import": "import_commands",
    "pull": "import_commands",
    "serve": "serve_command",
    "mcp": "mcp_command",
    "replay": "replay_commands",
    "make-test": "replay_commands",
    "fix": "fix_command",
    "doctor": "doctor_command",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            from agentlog.journal.lookup import nearest

            raise click.UsageError(f'no command "{cmd_name}"{nearest(cmd_name, set(COMMANDS))}', ctx)
        with otel_setup.guarded():
            module = importlib.import_module(f"agentlog.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_") + "_" * iskeyword(cmd_name))
        return command


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="agentlog-otel", prog_name="agentlog")
def agentlog() -> None:
    """Record what an agent did, and find out why it failed.

    \b
    Example:
      agentlog run -- python app.py
      agentlog context
    """


def main() -> None:
    try:
        sys.exit(agentlog.main(prog_name="agentlog", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "agentlog"
        _refuse(f"{error.format_message()} (see {path} --help)")
    except click.ClickException as error:
        _refuse(error.format_message())
    except (JournalError, OSError) as error:
        _refuse(str(error))
    except click.Abort:
        sys.exit(INTERRUPTED)


def _refuse(message: str) -> None:
    click.echo(f"agentlog: {one_line(message)}", err=True)
    sys.exit(USAGE_ERROR)
