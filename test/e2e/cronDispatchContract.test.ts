import { afterAll, describe, vi } from "vitest"
import { dispatchContract, dispatchFile, dispatchSettings } from "../cron/dispatchContract.ts"
import { cronClient } from "../support/cronClient.ts"
import { startDev } from "../support/dev.ts"
import { startFencedApp } from "../support/fencedApp.ts"

const app = await startFencedApp()
const dev = await startDev({ jobs: dispatchFile, env: dispatchSettings(app.env.WEB_ORIGIN) })
app.gateOrigin = dev.cronUrl
afterAll(() => dev.stop().then(app.stop))

describe("dispatch on workerd", () =>
  dispatchContract(async () => ({
    app,
    cron: cronClient(dev.cronUrl, dev.cronToken, fetch),
    tick: () => dev.tick(),
    soon: (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 }),
  })))
