// The headers and the signature are those of https://www.standardwebhooks.com.

const keyOf = (secret) => {
  const base64 = /^(?:whsec_)?([A-Za-z0-9+/]{32,}={0,2})$/.exec(secret)?.[1]
  if (!base64) throw new Error('The setting "secret" must be whsec_ and then 24 or more random bytes in base64')
  const bytes = Uint8Array.fromBase64(base64)
  return crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"])
}

const sign = async (secret, content) => {
  const tag = await crypto.subtle.sign("HMAC", await keyOf(secret), new TextEncoder().encode(content))
  return `v1,${new Uint8Array(tag).toBase64()}`
}

const restores = ["rewind", "rewind slice", "restore"]
const publishes = ["publish", "unpublish", "trash", "release", "undo release"]

/** Whether other events have said it all. A receiver that starts a build would start it twice. */
const isRepeat = ({ actions, beyondDocuments }) =>
  actions.every((action) => restores.includes(action) || (!beyondDocuments && publishes.includes(action)))

const subjects = { restored: "site", changed: "site" }

export default {
  async onEvent({ id, type, at, ...data }, { settings }) {
    if (type === "changed" && isRepeat(data)) return
    const body = JSON.stringify({
      type: type.includes(".") ? type : `${subjects[type] ?? "document"}.${type}`,
      timestamp: at,
      data,
    })
    const timestamp = String(Math.floor(Date.now() / 1000))
    const reply = await fetch(settings.url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": await sign(settings.secret, `${id}.${timestamp}.${body}`),
      },
      body,
      // Following one would turn the POST into a GET, whose 200 would pass for a delivery.
      redirect: "manual",
      signal: AbortSignal.timeout(12_000),
    })
    await reply.body?.cancel()
    if (!reply.ok) throw new Error(`The receiver answered ${reply.status} ${reply.statusText}`.trim())
  },
}
