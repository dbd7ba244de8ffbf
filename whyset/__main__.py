from whyset.cli.app import main

main()
