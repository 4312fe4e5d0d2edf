"""Installing and uninstalling. Each returns what it changed, a line for each change."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from deepcite.errors import DeepciteError
from deepcite.host import config_file, permissions, skill_files
from deepcite.host.permissions import RULES, Rules, joined, without
from deepcite.host.targets import HOSTS, Receipt, Target
from deepcite.resources import SKILL_DIR


def install(target: Target, *, rules_only: bool = False) -> list[str]:
    """Everything that can be refused is read before anything is written."""
    old = target.receipt() or Receipt()
    files = {} if rules_only else _files_to_copy(target, old)
    settings, present = _settings(target)
    enabled = target.switch.read()
    if not enabled:
        config_file.load(target.switch.path)

    wanted = RULES if target.host == "claude" else {}
    added, outdated = without(wanted, present), without(old.rules, wanted)
    receipt = replace(
        old,
        files=sorted({*old.files, *files}),
        rules=joined(old.rules, added),
        made_settings=old.made_settings or not target.settings_path.exists(),
        empty_before=sorted({*old.empty_before, *permissions.empty_keys(settings)}),
    )
    if not enabled:
        receipt = replace(receipt, enabled_it=True, enabled_before=enabled)
    # The receipt goes first, so that an install that is killed can be finished or undone.
    target.save_receipt(receipt)

    changes = list(_copy(target.skill_dir, files, old)) if files else []
    rules = joined(without(present, outdated), added)
    if rules != present:
        config_file.save(target.settings_path, permissions.with_rules(settings, rules))
        changes += _rule_changes(target, present, rules)
    if not enabled:
        target.switch.write(True)
        changes.append(f"enabled deepcite in {target.switch.path}")
    target.save_receipt(replace(receipt, files=sorted(files or old.files), rules=without(receipt.rules, outdated)))
    return changes


def uninstall(target: Target) -> list[str]:
    receipt = target.receipt()
    if not receipt:
        return []
    settings, present = _settings(target)
    changes = list(_restore_switch(target, receipt))
    rules = without(present, receipt.rules)
    if rules != present:
        remaining = permissions.with_rules(settings, rules, keep=receipt.empty_before)
        config_file.save_or_remove(target.settings_path, remaining, ours=receipt.made_settings)
        changes += _rule_changes(target, present, rules)
    if receipt.files and not target.skill_dir.is_symlink():
        removed = skill_files.remove_all(target.skill_dir, receipt.files)
        changes.append(f"removed {len(removed)} files from {target.skill_dir}")
    target.receipt_path.unlink()
    for folder in (target.skill_dir.parent, target.base):
        skill_files.remove_empty(folder, up_to=target.base)
    return changes or [f"removed {target.receipt_path}"]


def _files_to_copy(target: Target, old: Receipt) -> dict[str, Path]:
    folder = target.skill_dir
    if folder.resolve() == SKILL_DIR:
        return {}  # This is the installed copy, or the user cloned or linked this very checkout there.
    if folder.is_symlink() or (not old.files and (folder.is_file() or (folder / "SKILL.md").exists())):
        raise DeepciteError(
            f"{folder} was not made by `deepcite install`, so it was left alone. "
            "Move it away, or keep it and pass --rules-only"
        )
    return skill_files.shipped()


def _settings(target: Target) -> tuple[dict[str, Any], dict[str, list[str]]]:
    settings = config_file.load(target.settings_path) if target.host == "claude" else {}
    return settings, permissions.listed(settings, target.settings_path)


def _copy(folder: Path, files: dict[str, Path], old: Receipt) -> Iterator[str]:
    if written := skill_files.copy(folder, files):
        yield f"{'updated' if old.files else 'copied'} {len(written)} of {len(files)} files in {folder}"
    if removed := skill_files.remove(folder, set(old.files) - set(files)):
        yield f"removed {len(removed)} outdated from {folder}"


def _rule_changes(target: Target, before: Rules, after: Rules) -> Iterator[str]:
    for verb, rules in (("added to", without(after, before)), ("removed from", without(before, after))):
        for kind, entries in rules.items():
            if entries:
                yield f"{verb} permissions.{kind} in {target.settings_path}: {', '.join(entries)}"


def _restore_switch(target: Target, receipt: Receipt) -> Iterator[str]:
    if not receipt.enabled_it or not target.switch.read():
        return
    for other in (replace(target, host=host) for host in HOSTS if host != target.host):
        if theirs := other.receipt():
            # The hosts share the switch, so the last one to go puts it back.
            other.save_receipt(replace(theirs, enabled_it=True, enabled_before=receipt.enabled_before))
            return
    target.switch.write(receipt.enabled_before)
    skill_files.remove_empty(target.switch.path.parent, up_to=target.switch.path.parent)
    yield f"put enabled back as it was in {target.switch.path}"
