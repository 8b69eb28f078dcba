from shearscope.launch import main

raise SystemExit(main())
