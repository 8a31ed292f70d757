"""The main job on real footage, from the command line."""

import shutil
import time
from pathlib import Path

from common import foleyd, measure
from inputs import full_hd

from foleyd.bridge import Client


def time_clip(client: Client, folder: Path, footage: Path) -> None:
    clip = full_hd(footage, 10)
    measure("foleyd --help", 200, 15, lambda run: foleyd("--help"))
    for state, target, before in (("cold", 10_000, client.stop), ("warm", 3000, client.start)):
        out = folder / state
        measure(
            f"foleyd run, 10 s of 1080p, {state}",
            target,
            5,
            lambda run, out=out: foleyd("run", clip, "-o", out / str(run)),
            before,
        )
    measure("The same again", 1000, 5, lambda run: foleyd("run", clip, "-o", out / "0"))
    measure("foleyd spot, 10 s of 1080p, warm", 2000, 5, lambda run: foleyd("spot", clip))


def time_reel(client: Client, folder: Path, footage: Path) -> None:
    reel, out, found_at = full_hd(footage, 1200), folder / "reel", list[float]()
    with Client(on_found=lambda events: found_at.append(time.perf_counter())) as listening:
        client.stop()
        began = time.perf_counter()
        measure("Run 20 minutes of 1080p, cold", 300_000, 1, lambda run: listening.run(reel, out))
    print(f"  the first events came after {found_at[0] - began:.1f} s (target 10)")
    measure("The same again, by foleyd run", 1000, 5, lambda run: foleyd("run", reel, "-o", out))
    measure(
        "foleyd edit on it, to the last deliverable",
        None,
        3,
        lambda run: foleyd("edit", out, "first sound 1 dB quieter"),
    )
    shutil.rmtree(out)
