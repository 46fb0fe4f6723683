import type { Caller, Incoming } from "./caller.ts"
import { digestHeader, probePrefix, type Result, signedPrefix, signedProbePrefix } from "./protocol.ts"
import { bearerOf, digestOf, isAmong, probeBearer, signedBearer } from "./secrets.ts"
import type { Settings } from "./settings.ts"

const signatureToleranceSeconds = 300

export type Credential =
  | { readonly ok: true; readonly isProbe: boolean; readonly isSigned: boolean }
  | { readonly ok: false; readonly result: Result; readonly detail: string }

const wrong = (detail: string): Credential => ({ ok: false, result: "wrong-secret", detail })

const missing = (name: string): Credential => ({
  ok: false,
  result: "no-secret",
  detail: `${name} is empty or not set on the app`,
})

export const authenticate = async (incoming: Incoming, caller: Caller, settings: Settings): Promise<Credential> => {
  const { secrets, signingKeys } = settings
  const bearer = bearerOf(incoming.header("authorization"))
  const isProbe = bearer.startsWith(probePrefix)
  const prefix = isProbe ? signedProbePrefix : signedPrefix

  if (!bearer.startsWith(prefix)) {
    if (secrets.length === 0) return signingKeys.length === 0 ? missing("CRON_SECRET") : wrong("The call is not signed")
    const accepted = isProbe ? await Promise.all(secrets.map((secret) => probeBearer(secret, caller.call))) : secrets
    return isAmong(bearer, accepted)
      ? { ok: true, isProbe, isSigned: false }
      : wrong("The bearer is not the app's CRON_SECRET")
  }

  if (signingKeys.length === 0) return missing("CRON_SIGNING_KEY")
  if (Number.isNaN(caller.slot)) return { ok: false, result: "no-slot", detail: "The slot header is missing" }
  const [seconds = ""] = bearer.slice(prefix.length).split(".")
  const { method, path } = incoming
  const digest = incoming.header(digestHeader) ?? ""
  const signed = {
    prefix,
    seconds,
    call: caller.call,
    job: caller.job ?? "",
    slot: `${caller.slot}`,
    method,
    path,
    digest,
  }
  if (!isAmong(bearer, await Promise.all(signingKeys.map((key) => signedBearer(key, signed))))) {
    return wrong("The signature does not match the app's CRON_SIGNING_KEY and this request")
  }
  if (!(Math.abs(Date.now() / 1000 - Number(seconds)) <= signatureToleranceSeconds)) {
    return wrong("The signature's time is over five minutes from the app's clock")
  }
  if (digest !== (await digestOf(await incoming.body()))) return wrong("The body is not the one that was signed")
  return { ok: true, isProbe, isSigned: true }
}
