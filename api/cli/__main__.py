from evalledger.api.cli.main import main

main()
