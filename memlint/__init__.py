"""memlint finds and repairs the damage that makes the Memstead engine drop content."""

__version__ = "0.1.0"

# The release of Memstead whose behaviour memlint models.
ENGINE_VERSION = "0.25.0"
