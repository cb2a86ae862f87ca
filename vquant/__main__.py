from vquant.cli import main

main(prog_name="vquant")
