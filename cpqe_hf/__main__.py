from cpqe_hf.cli import main

main()
