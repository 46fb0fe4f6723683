/** A passkey in software, which answers as WebAuthn says that a browser and its authenticator do. */
import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto"
import * as Effect from "effect/Effect"
import { origin } from "./site.ts"

const sha256 = (bytes) => createHash("sha256").update(bytes).digest()
const encoded = (parts) =>
  Object.fromEntries(Object.entries(parts).map(([key, bytes]) => [key, bytes.toString("base64url")]))

const flags = { present: 0x01, verified: 0x04 }

/** `alg` is COSE's number for ES256 or RS256. */
export const authenticator = (alg = -7) => {
  const { publicKey, privateKey } =
    alg === -7
      ? generateKeyPairSync("ec", { namedCurve: "P-256" })
      : generateKeyPairSync("rsa", { modulusLength: 2048 })
  const rawId = randomBytes(16)
  const id = rawId.toString("base64url")
  const dataFor = (host, set) => Buffer.concat([sha256(host), Buffer.from([set, 0, 0, 0, 0])])
  const answer = (response) => ({
    id,
    rawId: id,
    type: "public-key",
    clientExtensionResults: {},
    response: encoded(response),
  })

  const create = ({ challenge, rp }) => {
    const created = answer({
      clientDataJSON: Buffer.from(JSON.stringify({ type: "webauthn.create", challenge, origin })),
      authenticatorData: dataFor(rp.id, flags.present | flags.verified),
      publicKey: publicKey.export({ format: "der", type: "spki" }),
    })
    return { ...created, response: { ...created.response, publicKeyAlgorithm: alg } }
  }

  const get = ({ challenge, rpId }, { at = origin, verified = true, until = () => true } = {}) => {
    const clientDataJSON = Buffer.from(JSON.stringify({ type: "webauthn.get", challenge, origin: at }))
    const authenticatorData = dataFor(rpId, flags.present | (verified ? flags.verified : 0))
    let signature
    do signature = sign("sha256", Buffer.concat([authenticatorData, sha256(clientDataJSON)]), privateKey)
    while (!until(signature))
    return answer({ clientDataJSON, authenticatorData, signature })
  }

  const answering = Effect.fnUntraced(function* (ask, path, respond) {
    const offered = yield* ask("POST", `${path}/options`)
    if (offered.status !== 200) return offered
    return yield* ask("POST", path, { challenge: offered.json.challenge, credential: respond(offered.json.options) })
  })

  return {
    id,
    get,
    addTo: (ask) => answering(ask, "/api/admin/me/passkeys", create),
    signIn: (ask, how) => answering(ask, "/api/auth/passkey", (options) => get(options, how)),
  }
}
