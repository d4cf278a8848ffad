"""windrow beside itself: what threads, keys, rows, spellings and features cost."""

from pathlib import Path

from jobs import SUMMARY, SUMMARY_TOLERANCES, WINDOW_JOBS, trailing_flags
from service import peaks_with_new_keys, resume_sessions
from tables import heading, row
from timing import Bench, Cost

SLIDING, WIDE = WINDOW_JOBS["sliding"], WINDOW_JOBS["wide"]
EVENTS = "events.csv"
# These runs are short, so there are more of them.
MORE_RUNS = 2


def against(cost: Cost, base: Cost) -> list[str]:
    return [f"{cost.seconds:.2f}", f"{base.seconds:.2f}", f"{cost.seconds / base.seconds:.2f}"]


def scaling(bench: Bench) -> None:
    runs = MORE_RUNS * bench.runs
    heading("job", "input", "one thread s", "two threads s", "speed-up")
    for name, job in WINDOW_JOBS.items():
        commands = (bench.command(EVENTS, [*job.flags(), "--threads", n]) for n in "12")
        row(name, "CSV", *against(*bench.race(*commands, runs=runs)))

    heading("job", "keys", "seconds", "with 1,000 keys", "time ratio")
    for name in ["fixed", "sliding"]:
        job = WINDOW_JOBS[name]
        usual, hot, none = bench.race(
            bench.command(EVENTS, job.flags()),
            bench.command("one-key.csv", job.flags()),
            bench.command(EVENTS, [*job.window(), "--agg", SUMMARY]),
            runs=runs,
        )
        row(name, "one", *against(hot, usual))
        row(name, "none", *against(none, usual))

    heading("job", "rows", "seconds", "for a tenth", "time ratio", "MB", "for a tenth")
    for name, job in WINDOW_JOBS.items():
        commands = (bench.command(source, job.flags()) for source in ("tenfold.csv", EVENTS))
        long, short = bench.race(*commands, runs=bench.few_runs)
        memory = (f"{cost.megabytes:.0f}" for cost in (long, short))
        row(name, f"{10 * bench.rows:,}", *against(long, short), *memory)

    heading("start-up", "input", "ms")
    for name in ["sensors.csv", "weather.parquet"]:
        tiny = Path(__file__).parents[1] / "examples" / name
        command = [
            str(bench.windrow),
            "aggregate",
            str(tiny),
            "--fixed",
            "1h",
            "-o",
            str(bench.ours),
        ]
        [cost] = bench.race(command, runs=10 * runs)
        row("whole process", f"examples/{name}", f"{1000 * cost.seconds:.0f}")


def spellings(bench: Bench) -> None:
    heading("job", "input", "seconds", "as usual", "time ratio")
    flags = WINDOW_JOBS["fixed"].flags()
    for source in ["quoted.csv", "reordered.csv", "epoch.csv", "reordered.jsonl", "epoch.jsonl"]:
        usual = bench.command("events" + Path(source).suffix, flags)
        usual[-1] = str(bench.theirs)
        costs = bench.race(bench.command(source, flags), usual, runs=MORE_RUNS * bench.runs)
        bench.check_same(SUMMARY_TOLERANCES)
        row("fixed", source, *against(*costs))


def features(bench: Bench) -> None:
    heading("job", "against", "seconds", "its seconds", "time ratio", "M rows/s", "MB")
    capped = ["--session", "10s", "--by", "key", "--agg", SUMMARY, "--max-length"]
    pairs = [
        ("sliding 1h/10s", WIDE.flags(), "60s/10s", SLIDING.flags()),
        ("trailing 1h", trailing_flags("trailing-1h"), "10s", trailing_flags("trailing-10s")),
        ("sessions capped at 1h", [*capped, "1h"], "at 1m", [*capped, "1m"]),
    ]
    for trigger in ["watermark(early=every(1m))", "watermark(early=count(100), late=count(1))"]:
        pairs.append((trigger, [*SLIDING.flags(), "--trigger", trigger], "none", SLIDING.flags()))
    for name in ["fixed", "sliding", "wide", "sparse"]:
        flags = WINDOW_JOBS[name].flags()
        pairs.append(
            (f"{name}, 1m of lateness", [*flags, "--allowed-lateness", "1m"], "none", flags)
        )
    for exact in ["median(value)", "count_distinct(value)"]:
        pairs.append((f"{exact} 1h/10s", WIDE.flags(exact), "60s/10s", SLIDING.flags(exact)))
    for name, flags, base_name, base_flags in pairs:
        cost, base = bench.race(bench.command(EVENTS, flags), bench.command(EVENTS, base_flags))
        rate = bench.rows / 1e6 / cost.seconds
        row(name, base_name, *against(cost, base), f"{rate:.1f}", f"{cost.megabytes:.0f}")


def as_a_service(bench: Bench) -> None:
    state = bench.scratch / "state"
    saving = [*SLIDING.flags(), "--checkpoint", str(state), "--checkpoint-every", "1s"]
    heading("job", "rows", "with checkpoints", "without", "time ratio")
    for source, rows in [(EVENTS, bench.rows), ("tenfold.csv", 10 * bench.rows)]:
        costs = bench.race(bench.command(source, saving), bench.command(source, SLIDING.flags()))
        row("sliding", f"{rows:,}", *against(*costs))

    heading("job", "open sessions", "folder MB", "seconds to resume")
    bench.ours.unlink()
    never_closing = ["--session", "1000h", "--by", "user", "--agg", SUMMARY]
    sessions, megabytes, seconds = resume_sessions(
        bench.command(EVENTS, never_closing), bench.rows, state
    )
    row("session", f"{sessions:,}", f"{megabytes:.0f}", f"{seconds:.2f}")

    counts = [bench.rows, 10 * bench.rows]
    heading("windows", "keys", *(f"MB after {count:,} rows" for count in counts))
    for window in ["--sliding 20s/10s", "--session 10s"]:
        peaks = peaks_with_new_keys(bench.windrow, window.split(), counts)
        row(f"`{window}`", "a new one in each row", *(f"{peak:.0f}" for peak in peaks))
