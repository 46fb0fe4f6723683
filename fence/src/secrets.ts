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

const mask = "[secret]"

/** Also as each would stand in a query or in JSON. The longest goes first, since it may hold another. */
const without = (text: string, secrets: ReadonlyArray<string>): string => {
  const found = secrets
    .flatMap((secret) => [
      secret,
      new URLSearchParams({ secret }).toString().slice("secret=".length),
      JSON.stringify(secret).slice(1, -1),
    ])
    .filter((secret) => secret !== "" && text.includes(secret))
    .sort((a, b) => b.length - a.length)
  const pieces = found.reduce((rest, secret) => rest.flatMap((piece) => piece.split(secret)), [text])
  return pieces.join(mask).replace(/:\/\/[^\s/@]{1,500}@/g, `://${mask}@`)
}

/** Makes a cause fit to store and show: without the secrets given or a URL's password, on one short line. */
export const redact = (text: string, secrets: ReadonlyArray<string>, maxLength = 300): string =>
  without(text, secrets).replace(/\s+/g, " ").slice(0, maxLength)

const secretName = /SECRET|TOKEN|PASSW|PWD$|KEY|CREDENTIAL|PRIVATE|DSN|WEBHOOK/i

/** The values of the variables that are named like secrets. A short one, such as "true", would mask ordinary words. */
export const secretsIn = (env: object): Array<string> =>
  Object.entries(env).flatMap(([name, value]: [string, unknown]) =>
    name !== "PWD" &&
    name !== "OLDPWD" &&
    secretName.test(name) &&
    typeof value === "string" &&
    value.trim().length >= 8
      ? [value.trim()]
      : [],
  )

const label = "(?:secret|token|password|passwd|credentials?|signature|(?:api|access|private|secret)[ _-]?key)"

/** What is a secret by its look. The first group, if any, stays. */
const secretShapes = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^]*?(?:-----END [A-Z ]{0,30}-----|$)/g,
  /(\b(?:authorization|cookie)\\?["']?\s?[:=]\s?\\?["']?)[^\n"'\\]+/gi,
  /(\bBearer )[\w.~+/=-]{16,}/g,
  new RegExp(`(${label}\\\\?["']?\\s?[:=]\\s?\\\\?")(?:[^"\\\\\\n]|\\\\[^\\n])+`, "gi"),
  new RegExp(`(${label}["']?\\s?[:=]\\s?')[^'\\n]+`, "gi"),
  new RegExp(`(${label}=|${label}: (?=\\S*\\d))[^\\s"'&,;]+`, "gi"),
  // JSON Web Tokens, and the keys of Stripe, OpenAI, Anthropic, GitHub, Slack, AWS and Pawl.
  /()\b(?:eyJ[\w-]{10}|[rs]k_(?:live|test)_|whsec_|sk-|gh[opsur]_|github_pat_|xox[a-z]-|AKIA|pawl_cron_)[\w.+/=-]{12,}/g,
]

/** Secrets are looked for this far, so that the shapes take little time on a long text. */
const searchedLength = 16_384

/** For text that an app wrote: without secrets, terminal codes or control characters, and with its lines kept. */
export const sanitize = (text: string, secrets: ReadonlyArray<string>): string =>
  secretShapes
    .reduce(
      (rest, shape) => rest.replace(shape, `$1${mask}`),
      without(text, secrets)
        .slice(0, searchedLength)
        // oxlint-disable-next-line no-control-regex -- They are what it removes.
        .replace(/\x1b\[[\d;]*[A-Za-z]|[^\P{Cc}\n\t]/gu, ""),
    )
    .trim()

/** The start of the text, cut only once the secrets are out, so that no part of one is left. Undefined if empty. */
export const excerpt = (text: string, secrets: ReadonlyArray<string>, maxBytes: number): string | undefined => {
  const bytes = new Uint8Array(maxBytes)
  const { written } = encoder.encodeInto(sanitize(text, secrets), bytes)
  return new TextDecoder().decode(bytes.subarray(0, written)) || undefined
}
