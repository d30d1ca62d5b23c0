"""The Python client. The packages are in ../surroundings.js."""

import asyncio
import math
import os
import signal
import threading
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
            sandbox.run("new Date(8e15)")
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
