from crowdvoice.cli.main import main

main()
