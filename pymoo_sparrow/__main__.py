from pymoo_sparrow.cli import main

main(prog_name="pymoo-sparrow")
