/** Work that goes on after the reply, and how each platform is kept from ending the function meanwhile. */

export type Work = PromiseLike<unknown> | (() => unknown)

export const makeBackground = () => {
  const tasks: Array<Promise<unknown>> = []
  const errors: Array<unknown> = []
  let isOver = false
  return {
    hasWork: () => tasks.length > 0,
    waitUntil: (work: Work): void => {
      if (isOver) throw new Error("run.waitUntil was called after the run had ended")
      const task = async () => (typeof work === "function" ? work() : work)
      tasks.push(task().catch((error: unknown) => (console.error(error), errors.push(error))))
    },
    /** Waits for all of the work, including what that work adds, and gives its errors. */
    settle: async (): Promise<ReadonlyArray<unknown>> => {
      for (const task of tasks) await task
      isOver = true
      return errors
    },
  }
}

interface Context {
  waitUntil(work: Promise<unknown>): void
}

const isContext = (value: unknown): value is Context => typeof (value as Partial<Context>)?.waitUntil === "function"

/** Where `@vercel/functions` and Next.js's `after` find the request's context. */
const contextKeys = [Symbol.for("@vercel/request-context"), Symbol.for("@next/request-context")]

/** Workers and Netlify pass their context as one of the handler's arguments. */
export const keepAlive = (work: Promise<unknown>, handlerArguments: ReadonlyArray<unknown>): void => {
  const ambient = contextKeys.map((key) => (Reflect.get(globalThis, key) as { get?(): unknown } | undefined)?.get?.())
  ;[...handlerArguments, ...ambient].find(isContext)?.waitUntil(work)
}

/** A Worker's `waitUntil` ends 30 s after the reply, where a request that is still open has no limit. */
export const mustHoldReply = (): boolean =>
  (globalThis as { navigator?: { userAgent?: string } }).navigator?.userAgent === "Cloudflare-Workers"
