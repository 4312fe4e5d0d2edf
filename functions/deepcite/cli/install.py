"""`install`, `uninstall` and `enable`."""

import shutil
from collections.abc import Iterator

import click

from deepcite.cli.base import Command, Function, Reply, current_project
from deepcite.errors import DeepciteError, Refusal
from deepcite.host import checkup, installer
from deepcite.host.enabling import HOW_TO_ENABLE, Switch, is_enabled
from deepcite.host.targets import HOSTS, Target
from deepcite.resources import SKILL_DIR


def _target_options(command: Function) -> Function:
    host_help = "claude: Claude Code. agents: .agents/skills, for Codex, opencode, Gemini CLI and Cursor."
    click.option("--host", type=click.Choice(HOSTS), default="claude", help=host_help)(command)
    click.option("--project", is_flag=True, help="For this project only.")(command)
    return click.option("--user", is_flag=True, help="For every project of yours. The default.")(command)


def _target(user: bool, project: bool, host: str) -> Target:
    if user and project:
        raise DeepciteError("give --user or --project, not both")
    target = Target(host, current_project() if project else None)
    if target.is_home_as_project:
        raise DeepciteError(
            f"the project here is your home folder, so {target.base} would count for every project. "
            "Pass --user for that, or go to the project's folder and pass --agent-dir .agent"
        )
    return target


@click.command(cls=Command)
@_target_options
@click.option("--rules-only", is_flag=True, help="Enable and add the rules, but copy nothing: for a plugin install.")
def install(user: bool, project: bool, host: str, rules_only: bool) -> Reply:
    """Put the skill where the host finds it, enable it, and allow its commands. Run it again to upgrade."""
    target = _target(user, project, host)
    changes = installer.install(target, rules_only=rules_only)
    notes = list(_next_steps(target))
    data = {"ok": True, "path": str(target.skill_dir), "changes": changes, "notes": notes}
    return Reply(data, "\n".join([*(changes or [f"already up to date in {target.base}"]), *notes]))


def _next_steps(target: Target) -> Iterator[str]:
    project = current_project()
    if checkup.checked(checkup.enabled, project).status != "pass":
        yield "This project's config does not let deepcite run; `deepcite enable` turns it on here."
    if not shutil.which("deepcite"):
        folder = target.skill_dir if (target.skill_dir / "bin").is_dir() else SKILL_DIR
        who = "the host" if target.host == "agents" else "your own shell"
        yield f"Add {folder / 'bin'} to PATH, so that {who} finds the `deepcite` command."
    if target.host == "agents":
        yield "Next: start the host and ask it to research a question with deepcite."
        return
    for finding in (checkup.checked(check, project) for check in (checkup.rules, checkup.hooks)):
        if finding.status == "warn":
            yield f"Warning: {finding.message}; {finding.fix}."
    where = f" in {project.root}, trust the folder when it asks," if target.project else ""
    yield f"Next: start Claude Code{where} and type /deepcite and your question."


@click.command(cls=Command)
@_target_options
def uninstall(user: bool, project: bool, host: str) -> Reply:
    """Take away what `install` added, and nothing else. Your research stays."""
    target = _target(user, project, host)
    changes = installer.uninstall(target)
    return Reply({"ok": True, "changes": changes}, "\n".join(changes) or f"nothing was installed in {target.base}")


@click.command(cls=Command)
@click.option("--off", is_flag=True, help="Turn it off in this project.")
@click.option("--check", is_flag=True, help="Change nothing; exit 1 unless it is enabled.")
def enable(off: bool, check: bool) -> Reply:
    """Let the slash command run in this project. It is off at first, since a run spends model calls."""
    project = current_project()
    if check and off:
        raise DeepciteError("give --check or --off, not both")
    if check:
        if not is_enabled(project):
            raise Refusal(f"deepcite is not enabled here, since a run spends model calls. {HOW_TO_ENABLE}.")
        return Reply({"ok": True, "enabled": True}, "deepcite is enabled")
    Switch.of_project(project).write(not off)
    data = {"ok": True, "enabled": not off, "path": str(project.config_path)}
    return Reply(data, f"{'disabled' if off else 'enabled'} deepcite in {project.config_path}")
