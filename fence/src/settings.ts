import { isLoopback, secureUrl, settingName } from "./protocol.ts"

export interface Settings {
  /** The current cron secret and the previous one, as far as they are set. */
  readonly secrets: ReadonlyArray<string>
  readonly deployment: string | undefined
  readonly gate:
    | { readonly state: "ready"; readonly origin: string; readonly token: string }
    /** Routes work as they did before the fence. */
    | { readonly state: "absent" | "preview"; readonly detail: string }
    /** Nothing runs: someone meant there to be a gate. */
    | { readonly state: "broken"; readonly detail: string }
}

export const readSettings = (env: object, app: string, secretFallback: string | undefined): Settings => {
  // A pasted secret often ends in a newline, which no header can carry.
  const read = (name: string): string | undefined => {
    const value: unknown = Reflect.get(env, name)
    return typeof value === "string" ? value.trim() : undefined
  }
  const secret = read("CRON_SECRET") ?? (secretFallback && read(secretFallback))
  const secrets = secret ? [secret, read("CRON_SECRET_PREVIOUS") || secret] : []
  return { secrets, deployment: read("VERCEL_DEPLOYMENT_ID"), gate: readGate(read, settingName(app)) }
}

const readGate = (read: (name: string) => string | undefined, app: string): Settings["gate"] => {
  const [originName, tokenName] = [`${app}_CRON_GATE_ORIGIN`, `CRON_CONTROL_${app}_GATE_TOKEN`]
  const [origin, token, deployment] = [read(originName), read(tokenName), read("VERCEL_ENV") || "production"]
  if (!origin) return { state: "absent", detail: `${originName} is not set on the app` }
  const url = secureUrl(origin)
  if (deployment !== "production" && !(deployment === "development" && url && isLoopback(url))) {
    return { state: "preview", detail: `This is a ${deployment} deployment, which never uses the gate` }
  }
  if (!url) return { state: "broken", detail: `${originName} on the app must be HTTPS, or HTTP on loopback` }
  if (!token || token.length < 32) {
    return { state: "broken", detail: `${tokenName} on the app must have 32 characters or more` }
  }
  return { state: "ready", origin: url.origin, token }
}
