from memlint.entity.tree import Tree as Subject

__all__ = ["Subject"]
