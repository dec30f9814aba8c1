"""Records the seeds that the program gives `random` and NumPy."""

from agentlog_instrumentors.base import Instrumentor

__all__ = ["SeedsInstrumentor"]


class SeedsInstrumentor(Instrumentor):
    """Records each random seed that the program's own code sets."""

    _name = "agentlog_seeds"
