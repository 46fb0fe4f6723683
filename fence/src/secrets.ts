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

/** The bearer of the probe with this call id. */
export const probeBearer = async (secret: string, call: string): Promise<string> => {
  const encoder = new TextEncoder()
  const hmac = { name: "HMAC", hash: "SHA-256" }
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), hmac, false, ["sign"])
  const proof = new Uint8Array(await crypto.subtle.sign(hmac, key, encoder.encode(probePrefix + call)))
  return probePrefix + Array.from(proof, (byte) => byte.toString(16).padStart(2, "0")).join("")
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
