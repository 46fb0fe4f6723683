import { randomInt } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:net"

/**
 * For a server that must be told its port before it starts. The system gives out ports from 32768 up to any socket that
 * asks, so one of those may be gone again by then.
 */
export const freePort = async (): Promise<number> => {
  const port = randomInt(20_000, 32_768)
  const server = createServer().listen(port, "127.0.0.1")
  try {
    await once(server, "listening")
  } catch (error) {
    if (Object(error).code === "EADDRINUSE") return freePort()
    throw error
  }
  await server[Symbol.asyncDispose]()
  return port
}
