/** The in-memory test files of one worker share their modules and globals, so none may leave a stub behind. */
import { afterAll, vi } from "vitest"

afterAll(() => void vi.useRealTimers().unstubAllGlobals().restoreAllMocks())
