import { isLoopback, secureUrl, settingName } from "./protocol.ts"

export interface Settings {
  /** The current cron secret and the previous one, as far as they are set. */
  readonly secrets: ReadonlyArray<string>
  /** The same for the keys of signed calls. */
  readonly signingKeys: ReadonlyArray<string>
  readonly deployment: string | undefined
  readonly gate:
    | { readonly state: "ready"; readonly origin: string; readonly token: string }
    /** Routes work as they did before the fence. */
    | { readonly state: "absent" | "preview"; readonly detail: string }
    /** Nothing runs: someone meant there to be a gate. */
    | { readonly state: "broken"; readonly detail: string }
}

export const readSettings = (env: object, app: string, secretFallback?: string): Settings => {
  // A pasted secret often ends in a newline, which no header can carry.
  const read = (name: string): string | undefined => {
    const value: unknown = Reflect.get(env, name)
    return typeof value === "string" ? value.trim() : undefined
  }
  const withPrevious = (name: string, current = read(name)) =>
    current ? [current, read(`${name}_PREVIOUS`) || current] : []
  return {
    secrets: withPrevious("CRON_SECRET", read("CRON_SECRET") ?? (secretFallback && read(secretFallback))),
    signingKeys: withPrevious("CRON_SIGNING_KEY"),
    deployment: read("VERCEL_DEPLOYMENT_ID"),
    gate: readGate(read, settingName(app)),
  }
}

const readGate = (read: (name: string) => string | undefined, app: string): Settings["gate"] => {
  const [productionName, tokenName] = [`${app}_CRON_GATE_ORIGIN`, `CRON_CONTROL_${app}_GATE_TOKEN`]
  const kind = read("VERCEL_ENV") || "production"
  // A custom environment is a preview in VERCEL_ENV, and has its own name in VERCEL_TARGET_ENV.
  const environment = read("VERCEL_TARGET_ENV") || kind
  // Previews often inherit production's variables, so they opt in under a name that production has no use for.
  const ownName = `${productionName}_${settingName(environment)}`
  const originName = kind !== "production" && read(ownName) ? ownName : productionName
  const [origin, token] = [read(originName), read(tokenName)]
  if (!origin) return { state: "absent", detail: `${originName} is not set on the app` }
  const url = secureUrl(origin)
  if (kind !== "production" && originName !== ownName && !(kind === "development" && url && isLoopback(url))) {
    return { state: "preview", detail: `This is a ${environment} deployment, which uses no gate without ${ownName}` }
  }
  if (!url) return { state: "broken", detail: `${originName} on the app must be HTTPS, or HTTP on loopback` }
  if (!token || token.length < 32) {
    return { state: "broken", detail: `${tokenName} on the app must have 32 characters or more` }
  }
  return { state: "ready", origin: url.origin, token }
}
