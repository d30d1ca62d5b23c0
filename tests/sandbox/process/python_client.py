"""The Python client. The packages are in ../surroundings.js."""

import asyncio
import contextlib
import gc
import math
import os
import signal
import threading
import time
import unittest
from datetime import datetime, timezone
from typing import Any

from mayfly_sandbox import AsyncSandbox, Limits, Result, Sandbox, SandboxError

AMPLE: Limits = {"cpuMs": math.inf, "timeoutMs": 200_000, "setupMs": 200_000}
COUNT = 100 if os.environ.get("MAYFLY_TEST_MODE") else 1000


class Blocking(unittest.TestCase):
    def create(self, **options: Any) -> Sandbox:
        sandbox = Sandbox.create(limits=AMPLE, **options)
        self.addCleanup(sandbox.close)
        return sandbox

    def test_a_run_has_modules_tools_input_and_output(self) -> None:
        async def later(number: int) -> int:
            return number * 2

        sandbox = self.create(modules=["counter"], setup="require('counter').next()", tools={"later": later})
        source = "console.log(input); require('counter').next() + await tools.later(input.n)"
        self.assertEqual(sandbox.run(source, input={"n": 20}), Result(42, "{ n: 20 }\n"))

    def test_values_keep_their_meaning(self) -> None:
        sandbox = self.create(tools={"echo": lambda value: value})
        values = [None, True, 1.5, -math.inf, 2**53, -10**30, "é😀\ud800", b"\0\xff", {1, "a"}, {1: [2]}, {"$mayfly": 1},
                  datetime(2020, 1, 2, 3, 4, 5, 6000, timezone.utc)]
        source = "Promise.all(input.map((value) => tools.echo(value)))"
        self.assertEqual(sandbox.run(source, input=values).value, values)
        source = "[undefined, new Set([[1]]), new Map([[1, 'a'], [true, 'b']]), new Int16Array([-1]), /a/g]"
        self.assertEqual(sandbox.run(source).value, [None, [[1]], [(1, "a"), (True, "b")], [-1], "/a/g"])
        ring = sandbox.run("const ring = { list: [] }; ring.list.push(ring); ring").value
        self.assertIs(ring["list"][0], ring)
        self.assertTrue(sandbox.run("input.list[0] === input", input=ring).value)
        with self.assertRaises(TypeError):
            sandbox.run("1", input=object())

    def test_values_that_python_spells_otherwise(self) -> None:
        sandbox = self.create()
        self.assertEqual(sandbox.run("`${input}`", input=None).value, "null")
        self.assertEqual(sandbox.run("`${input}`").value, "undefined")
        source = "[2 ** 60, [1, , 3], 'ab'.match(/b/), Object(1)]"
        self.assertEqual(sandbox.run(source).value, [2**60, [1, None, 3], ["b"], 1])
        source = "[8.64e15, -8.64e15, '0000-02-29', '+010000-01-01T00:00:00.001Z'].map((time) => new Date(time))"
        self.assertEqual(sandbox.run(source).value, sandbox.run(f"{source}.map((date) => date.toISOString())").value)
        edges = [datetime(1, 1, 1, tzinfo=timezone.utc), datetime(9999, 12, 31, 23, 59, 59, 999000, timezone.utc)]
        self.assertEqual(sandbox.run("input", input=edges).value, edges)
        source = "const { buffer } = new Uint8Array([1, 2, 3]), day = new Date(0);"
        source += "[buffer, new Int8Array(buffer, 1), day, new Set([day])]"
        day = datetime.fromtimestamp(0, timezone.utc)
        self.assertEqual(sandbox.run(source).value, [b"\1\2\3", [2, 3], day, {day}])
        self.assertEqual(sandbox.run("new Error('', { cause: [1] })").value["cause"], [1])

    def test_an_object_that_appears_twice_arrives_as_one(self) -> None:
        sandbox = self.create(tools={"same": lambda first, second: first is second})
        source = "[input.b, input[1], await tools.same(input.b, input[1])]"
        for shared in ([], {}, {1}, {1: 2}):
            value = sandbox.run(source, input={"b": shared, "1": shared}).value
            self.assertEqual(value, [shared, shared, True])
            self.assertIs(value[0], value[1])
        self.assertFalse(sandbox.run("input[0] === input[1]", input=[(0, 0)] * 2).value)

    def test_what_nothing_refers_to_is_closed_once_its_runs_are_over(self) -> None:
        may_end = threading.Event()
        sandbox = Sandbox.create(tools={"wait": may_end.wait}, limits={"timeoutMs": math.inf, "sessions": 1})
        pid = sandbox.pid
        sandbox.session()
        runs = [sandbox.submit("tools.wait()")]
        while len(runs) == 1:
            gc.collect()
            with contextlib.suppress(SandboxError):
                runs.append(sandbox.session().submit("tools.wait()"))
        del sandbox
        gc.collect()
        may_end.set()
        self.assertEqual([run.result().value for run in runs], [True, True])
        while os.path.exists(f"/proc/{pid}"):
            gc.collect()
            time.sleep(0.001)

    def test_a_failure_has_a_code_a_stack_and_the_output(self) -> None:
        sandbox = self.create(tools={"divide": lambda: 1 // 0, "odd": object})
        with self.assertRaises(SandboxError) as caught:
            sandbox.run("console.log(1);\nnull.a")
        error = caught.exception
        self.assertEqual((error.code, error.name, error.output), ("threw", "TypeError", "1\n"))
        self.assertIn("snippet.js:2:", error.stack)
        source = "Promise.all([tools.divide, tools.odd].map((tool) => tool().catch((error) => error.name)))"
        self.assertEqual(sandbox.run(source).value, ["ZeroDivisionError", "TypeError"])
        with self.assertRaisesRegex(SandboxError, "limits.cpuMs"):
            sandbox.run("for (;;);", limits={"cpuMs": 10})
        with self.assertRaisesRegex(SandboxError, "cannot be read"):
            sandbox.run("new Array(1e9)")
        with self.assertRaisesRegex(ValueError, "'absent'"):
            self.create(modules=["absent"])
        with self.assertRaisesRegex(SandboxError, "Cannot start"):
            self.create(command="./absent")

    def test_a_session_keeps_its_state_past_a_cancelled_run(self) -> None:
        begun = threading.Event()
        with self.create(tools={"begun": begun.set}).session() as session:
            spinning = session.submit("let kept = 1; tools.begun(); for (;;);")
            begun.wait()
            spinning.cancel()
            self.assertEqual(session.run("kept").value, 1)
        with self.assertRaisesRegex(SandboxError, "closed"):
            session.run("kept")

    def test_the_run_after_a_death_starts_another_process(self) -> None:
        begun = threading.Event()
        sandbox = self.create(tools={"begun": begun.set}, setup="const kept = 1")
        spinning = sandbox.submit("tools.begun(); for (;;);")
        begun.wait()
        assert sandbox.pid
        os.kill(sandbox.pid, signal.SIGKILL)
        with self.assertRaisesRegex(SandboxError, "killed by signal 9"):
            spinning.result()
        self.assertEqual(sandbox.run("kept").value, 1)

    def test_a_crowd_of_runs(self) -> None:
        sandbox = self.create(tools={"double": lambda number: number * 2})
        runs = [sandbox.submit("await tools.double(input)", input=number) for number in range(COUNT)]
        self.assertEqual([run.result().value for run in runs], list(range(0, 2 * COUNT, 2)))


class Asynchronous(unittest.TestCase):
    def test_a_crowd_of_runs_is_under_way_at_once(self) -> None:
        async def main() -> None:
            arrivals: list[int] = []
            all_have_arrived = asyncio.Event()

            async def meet(number: int) -> int:
                arrivals.append(number)
                if len(arrivals) == COUNT:
                    all_have_arrived.set()
                await all_have_arrived.wait()
                return number

            async with await AsyncSandbox.create(tools={"meet": meet, "negate": lambda n: -n}, limits=AMPLE) as sandbox:
                source = "tools.negate(await tools.meet(input))"
                results = await asyncio.gather(*(sandbox.run(source, input=number) for number in range(COUNT)))
            self.assertEqual([result.value for result in results], [-number for number in range(COUNT)])

        asyncio.run(main())

    def test_cancelling_the_task_aborts_the_run(self) -> None:
        async def main() -> None:
            begun = asyncio.Event()

            async def note() -> None:
                begun.set()

            async with await AsyncSandbox.create(tools={"note": note}, limits=AMPLE) as sandbox:
                session = await sandbox.session()
                spinning = asyncio.create_task(session.run("let kept = 1; tools.note(); for (;;);"))
                await begun.wait()
                spinning.cancel()
                self.assertEqual((await session.run("kept")).value, 1)
            with self.assertRaisesRegex(SandboxError, "closed"):
                await sandbox.run("1")

        asyncio.run(main())


if __name__ == "__main__":
    unittest.main()
