import { convertV4MiniflareOptions, Miniflare, type V4WorkerOptions } from "miniflare"

/** The runtime and settings of `pawl dev`, for Workers other than Pawl's. No request leaves the machine. */
export const startWorker = async (
  stack: AsyncDisposableStack,
  { folder, port }: { readonly folder: string; readonly port: number },
  worker: V4WorkerOptions,
): Promise<string> => {
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      host: "127.0.0.1",
      port,
      cf: false,
      logRequests: false,
      resourcePersistencePath: folder,
      handleStructuredLogs: ({ level, message }) => level === "error" && console.error(message),
      workers: [{ ...worker, outboundService: () => new Response("Not from a benchmark", { status: 403 }) }],
    }),
  )
  stack.defer(() => miniflare.dispose())
  return (await miniflare.ready).origin
}
