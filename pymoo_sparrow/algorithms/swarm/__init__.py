"""The base that the algorithms share, and its selection."""

from pymoo_sparrow.algorithms.swarm.base import Swarm

__all__ = ["Swarm"]
