/** The browser's half of adding a passkey and of signing in with one. */
import * as Browser from "@simplewebauthn/browser"
import * as Effect from "effect/Effect"
import { site } from "../api.ts"

/** For privacy, browsers do not say whether the person cancelled or had no passkey. */
const wordsFor: Partial<Record<string, string>> = {
  NotAllowedError: "No passkey was used. Try again when you are ready.",
  InvalidStateError: "This device already has a passkey of yours for this site.",
}

const prompt = (ask: () => Promise<object>) =>
  Effect.tryPromise({
    // The library's answer has keys that are undefined, which a request may not.
    try: async (): Promise<unknown> => JSON.parse(JSON.stringify(await ask())),
    catch: (cause) => new Error(wordsFor[(cause as Error).name] ?? "This browser could not use a passkey.", { cause }),
  })

export const addPasskey = Effect.fnUntraced(function* (name: string) {
  const { challenge, options } = yield* site.account.passkeyOptions()
  const optionsJSON = options as Browser.PublicKeyCredentialCreationOptionsJSON
  const credential = yield* prompt(() => Browser.startRegistration({ optionsJSON }))
  return yield* site.account.addPasskey({ payload: { challenge, credential, ...(name.trim() && { name }) } })
})

export const signInWithPasskey = Effect.gen(function* () {
  const { challenge, options } = yield* site.signIn.passkeyOptions()
  const optionsJSON = options as Browser.PublicKeyCredentialRequestOptionsJSON
  const credential = yield* prompt(() => Browser.startAuthentication({ optionsJSON }))
  return yield* site.signIn.passkey({ payload: { challenge, credential } })
})
