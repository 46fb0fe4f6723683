import { probePrefix } from "./protocol.ts"

/** Takes a time that depends on the length of `given` alone. */
const matches = (given: string, secret: string): boolean => {
  let difference = given.length ^ secret.length
  for (let index = 0; index < given.length; index++) {
    difference |= given.charCodeAt(index) ^ secret.charCodeAt(index % secret.length)
  }
  return difference === 0
}

/** Compares with every secret, without an early exit. An empty secret matches nothing. */
export const isAmong = (given: string, secrets: ReadonlyArray<string>): boolean =>
  secrets.filter((secret) => secret !== "" && matches(given, secret)).length > 0

export const bearerOf = (authorization: string | null | undefined): string =>
  /^Bearer +(.+)$/i.exec(authorization ?? "")?.[1] ?? ""

const encoder = new TextEncoder()

const hex = (bytes: ArrayBuffer): string =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("")

const hmac = async (secret: string, message: string): Promise<string> => {
  const algorithm = { name: "HMAC", hash: "SHA-256" }
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), algorithm, false, ["sign"])
  return hex(await crypto.subtle.sign(algorithm, key, encoder.encode(message)))
}

export const digestOf = async (body: string | Uint8Array<ArrayBuffer>): Promise<string> =>
  hex(await crypto.subtle.digest("SHA-256", typeof body === "string" ? encoder.encode(body) : body))

/** The bearer of the probe with this call id. */
export const probeBearer = async (secret: string, call: string): Promise<string> =>
  probePrefix + (await hmac(secret, probePrefix + call))

/** What a signature covers. `prefix` is among it, so that a probe's signature cannot start a run. */
export type Signed = Readonly<
  Record<"prefix" | "seconds" | "call" | "job" | "slot" | "method" | "path" | "digest", string>
>

export const signedBearer = async (key: string, signed: Signed): Promise<string> => {
  const { prefix, seconds, call, job, slot, method, path, digest } = signed
  return `${prefix}${seconds}.${await hmac(key, [prefix, seconds, call, job, slot, method, path, digest].join("\n"))}`
}

/** Makes a cause fit to store and show: without the secrets given or a URL's password, on one short line. */
export const redact = (text: string, secrets: ReadonlyArray<string>, maxLength = 300): string =>
  secrets
    .filter((secret) => secret !== "")
    .flatMap((secret) => [secret, new URLSearchParams({ secret }).toString().slice("secret=".length)])
    .reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text)
    .replace(/:\/\/[^\s/@]{1,500}@/g, "://[secret]@")
    .replace(/\s+/g, " ")
    .slice(0, maxLength)
