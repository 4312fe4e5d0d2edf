"""The writer's cap on reading sources whole, which would crowd the evidence out of its context."""

from deepcite.errors import Refusal
from deepcite.runs.directory import Run
from deepcite.sources.model import Source


def count_full_read(run: Run, source: Source) -> None:
    """While the draft is being written, refuse one source more than `max_full_reads`."""
    if not run.was_sealed(2) or run.was_sealed(3):
        return
    folder, cap = run.cache_dir / "full-reads", run.settings.max_full_reads
    with run.lock("full-reads"):
        folder.mkdir(parents=True, exist_ok=True)
        read = {marker.name for marker in folder.iterdir()}
        if source.id not in read and len(read) >= cap:
            raise Refusal(
                f"{cap} sources have been read whole, which is the cap for drafting (max_full_reads). Search with "
                f"`deepcite sources find --run {run.slug} --id {source.id} --query WORDS`, or read a part with "
                f"`deepcite sources show --run {run.slug} --id {source.id} --passage N-M`"
            )
        (folder / source.id).touch()
