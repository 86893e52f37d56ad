import { afterEach, expect, test, vi } from "vitest";
import { AwakeTimer } from "../../src/system/process/awake-timer.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test("a timer rings after its time awake, however long the machine sleeps in between", () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  let sleptMs = 0;
  vi.spyOn(performance, "now").mockImplementation(() => Date.now() + sleptMs);
  const ring = vi.fn();
  new AwakeTimer(10_000, ring);

  vi.advanceTimersByTime(6000);
  sleptMs = 3_600_000;
  vi.advanceTimersByTime(4000);
  expect(ring).not.toHaveBeenCalled();
  vi.advanceTimersByTime(250);
  expect(ring).toHaveBeenCalledOnce();
});
