/** A passkey in software, which answers as WebAuthn says that a browser and its authenticator do. */
import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto"
import * as Effect from "effect/Effect"
import { origin } from "./site.ts"

const sha256 = (bytes) => createHash("sha256").update(bytes).digest()
const hex = (text) => Buffer.from(text, "hex")
const encoded = (parts) =>
  Object.fromEntries(Object.entries(parts).map(([key, bytes]) => [key, bytes.toString("base64url")]))

const flags = { present: 0x01, verified: 0x04, hasCredential: 0x40 }

export const authenticator = () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519")
  const rawId = randomBytes(16)
  const id = rawId.toString("base64url")
  const dataFor = (host, set, ...more) => Buffer.concat([sha256(host), Buffer.from([set, 0, 0, 0, 0]), ...more])
  const answer = (response) => ({
    id,
    rawId: id,
    type: "public-key",
    clientExtensionResults: {},
    response: encoded(response),
  })

  const create = ({ challenge, rp }) => {
    // In CBOR: the COSE key {kty: OKP, alg: EdDSA, crv: Ed25519, x}, and {fmt: "none", attStmt: {}, authData}.
    const key = [hex("a4010103272006215820"), Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url")]
    const set = flags.present | flags.verified | flags.hasCredential
    const data = dataFor(rp.id, set, Buffer.alloc(16), hex("0010"), rawId, ...key)
    const head = hex("a363666d74646e6f6e656761747453746d74a068617574684461746158")
    return answer({
      clientDataJSON: Buffer.from(JSON.stringify({ type: "webauthn.create", challenge, origin })),
      attestationObject: Buffer.concat([head, Buffer.from([data.length]), data]),
    })
  }

  const get = ({ challenge, rpId }, { at = origin, verified = true } = {}) => {
    const clientDataJSON = Buffer.from(JSON.stringify({ type: "webauthn.get", challenge, origin: at }))
    const authenticatorData = dataFor(rpId, flags.present | (verified ? flags.verified : 0))
    const signature = sign(null, Buffer.concat([authenticatorData, sha256(clientDataJSON)]), privateKey)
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
