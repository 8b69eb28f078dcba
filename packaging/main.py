"""What both of the bundle's programs run. The program's name decides which it is."""

import multiprocessing
import runpy
import sys
from pathlib import Path

multiprocessing.freeze_support()

match sys.argv[1:]:
    # The first run and joblib start their children as they would start Python.
    case ["-m", module, *arguments]:
        sys.argv[1:] = arguments
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    case [*_, "-c", code] if code.startswith("from joblib.externals.loky."):
        exec(code)
    case _ if Path(sys.argv[0]).stem == "swecore":
        from swecore import cli

        cli.main()
    case _:
        from shearscope import launch

        sys.exit(launch.main())
