"""Working with IOHprofiler: its problems come in, and studies go out in its format."""
