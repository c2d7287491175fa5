"""The command as a process of its own."""

import gc

# Collections while libraries load, and at the end, would take a fifth of a short run.
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from pymoo_sparrow.cli import main

    try:
        main(prog_name="pymoo-sparrow")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
