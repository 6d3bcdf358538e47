from radcheck.cli import main

main()
