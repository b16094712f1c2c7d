"""Loading Matplotlib is up to a third of a small job, and a second core can do that during the analysis."""

from contextlib import AbstractContextManager

from cpgkit.core.standby import standing_by


def plots_standing_by(*modules: str, threads: int) -> AbstractContextManager[None]:
    """Within the block, a ``DeferredDrawing`` is drawn by a process that has loaded these modules of ``plots``."""
    plots = [f"cpgkit.plots.{module}" for module in ("without_help", *modules)]
    return standing_by(*plots, "matplotlib.backends.backend_pdf", threads=threads)
