"""The GIL, shared objects and Ctrl-C."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import windrow
from samples import JOB, PATIENCE_S, RESULTS, ROWS, SENSORS, ModuleTest

BATCH = pa.RecordBatch.from_pylist(ROWS)

# The input never ends, and no Python runs to make it, so only windrow can notice the signal.
ENDLESS = """
import itertools, os, signal, pyarrow as pa, windrow
signal.signal(signal.SIGINT, signal.default_int_handler)
batch = pa.record_batch({"v": range(1000)})
started = map({8: batch}.get, map(os.write, [1], [b"started\\n"]))
batches = itertools.chain(started, itertools.repeat(batch))
data = pa.RecordBatchReader.from_batches(batch.schema, batches)
job = {"window": windrow.global_window()}
try:
    %s
except KeyboardInterrupt:
    print("interrupted", len(windrow.aggregate(batch, **job)))
"""


class Threads(ModuleTest):
    def test_python_goes_on_while_a_run_waits(self):
        # With the GIL held, the writer could never feed the pipe.
        script = f"""if True:
            import sys, threading, windrow
            def feed():
                with open(sys.argv[1], "w") as pipe:
                    pipe.write(open({str(SENSORS)!r}).read())
            threading.Thread(target=feed).start()
            print(windrow.aggregate(sys.argv[1], window=windrow.fixed("1h")).stats.read)"""
        os.mkfifo(pipe := self.folder / "pipe.csv")
        printed = subprocess.check_output([sys.executable, "-c", script, pipe], timeout=PATIENCE_S)
        self.assertEqual(printed, b"8\n")

    def test_runs_at_the_same_time(self):
        with ThreadPoolExecutor(4) as pool:
            tables = pool.map(lambda _: windrow.aggregate(BATCH, **JOB).to_pylist(), range(20))
            self.assertEqual(list(tables), [RESULTS] * 20)

    def test_threads_share_an_engine(self):
        engine = windrow.Engine(**JOB)

        def work(turn):
            engine.push(BATCH if turn % 2 else ROWS)
            return engine.results().stats.read % len(ROWS)

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(set(pool.map(work, range(400))), {0})
        engine.finish()
        self.assertEqual(engine.results().to_pydict()["total"], [400 * 5, 400 * 2, 400 * 8])

    def test_an_engine_refuses_a_call_from_its_own_input(self):
        engine = windrow.Engine(**JOB)
        batches = (engine.finish() or BATCH for _ in range(1))
        with self.assertRaisesRegex(windrow.RunError, "within its own push"):
            engine.push(pa.RecordBatchReader.from_batches(BATCH.schema, batches))

    def test_ctrl_c(self):
        for call in ["windrow.aggregate(data, **job)", "windrow.Engine(**job).push(data)"]:
            with self.subTest(call):
                child = subprocess.Popen(
                    [sys.executable, "-c", ENDLESS % call], stdout=subprocess.PIPE
                )
                self.addCleanup(child.kill)
                self.assertEqual(child.stdout.readline(), b"started\n")
                child.send_signal(signal.SIGINT)
                self.assertEqual(child.communicate(timeout=PATIENCE_S)[0], b"interrupted 1\n")
