/** A stand-in for a Cloudflare Access team: its keys as `/cdn-cgi/access/certs` serves them, and its tokens. */
import { generateKeyPairSync, sign } from "node:crypto"

const encoded = (json: object) => Buffer.from(JSON.stringify(json)).toString("base64url")

let made = 0
const newKey = () => ({ kid: `key-${++made}`, ...generateKeyPairSync("rsa", { modulusLength: 2048 }) })
const firstKey = newKey()

export const accessTeam = (issuer = "https://acme.cloudflareaccess.test") => {
  const audience = "32eafc7626e974616deaf0dc3ce63d7b"
  const team = {
    issuer,
    env: { CRON_CONTROL_ACCESS_TEAM: issuer, CRON_CONTROL_ACCESS_AUD: audience },
    keys: [firstKey],
    fetches: 0,
    /** The key that signed until now stays in the set. */
    rotate: () => void (team.keys = [newKey(), team.keys[0]]),
    serve: ({ url }: { url: string }) => {
      team.fetches++
      const keys = team.keys.map(({ kid, publicKey }) => ({
        kid,
        alg: "RS256",
        use: "sig",
        ...publicKey.export({ format: "jwk" }),
      }))
      return url.endsWith("/cdn-cgi/access/certs") ? Response.json({ keys }) : new Response(null, { status: 404 })
    },
    token: (claims: object, now: number, { kid, privateKey } = team.keys[0]) => {
      const iat = Math.floor(now / 1000)
      const payload = { aud: [audience], iss: issuer, type: "app", iat, nbf: iat, exp: iat + 3600, ...claims }
      const signed = `${encoded({ alg: "RS256", kid, typ: "JWT" })}.${encoded(payload)}`
      return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`
    },
  }
  return team
}
