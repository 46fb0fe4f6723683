/** Speaks to a cron Worker over HTTP, whether it runs in memory or on workerd. */
export const secrets = {
  cron: "the-cron-secret",
  gate: "the-gate-token-of-thirty-two-chars",
  operator: "the-operator-token",
}

/** The Worker's settings for an active app `web` at `origin`. */
export const settingsFor = (origin: string) => ({
  CRON_CONTROL_ENABLED_JOBS: "*",
  CRON_CONTROL_OPERATOR_TOKEN: secrets.operator,
  CRON_CONTROL_WEB_MODE: "active",
  CRON_CONTROL_WEB_GATE_TOKEN: secrets.gate,
  CRON_SECRET_WEB: secrets.cron,
  WEB_ORIGIN: origin,
})

export const cronClient = (
  url: string,
  operatorToken: string,
  fetch: (request: Request) => Promise<Response>,
  more = {},
) => {
  /** Gives the reply's JSON, with its status as `http`. */
  const send = async (method: string, path: string, body?: unknown, token = operatorToken) => {
    const text = body ? JSON.stringify(body) : ""
    // workerd may drop a connection, unannounced, on which a long body was refused unread.
    const headers = { authorization: `Bearer ${token}`, ...more, ...(text.length > 60_000 && { connection: "close" }) }
    const reply = await fetch(new Request(url + path, { method, headers, ...(text && { body: text }) }))
    const isJson = reply.headers.get("content-type")?.includes("json")
    return { http: reply.status, ...(isJson ? await reply.json() : { text: await reply.text() }) }
  }
  const client = {
    send,
    /** A client that sends these headers too, or in place of the token. */
    with: (headers: object) => cronClient(url, operatorToken, fetch, { ...more, ...headers }),
    get: (path: string) => send("GET", `/control${path}`),
    post: (path: string, body?: unknown) => send("POST", `/control${path}`, body),
    put: (job: string, definition: object) => send("PUT", `/control/jobs/${job}`, definition),
    delete: (job: string) => send("DELETE", `/control/jobs/${job}`),
    gate: (job: string, command: object) => send("POST", `/web-crons/${job}`, command, secrets.gate),
    control: (job: string, command: object) => client.post(`/web-crons/${job}`, command),
    own: (job = "job") => client.control(job, { kind: "owner", owner: "cloudflare" }),
    history: async (job = "job") => (await client.get(`/jobs/${job}/history?limit=2000`)).runs,
    /** Every record of a backup, in the order of a file. */
    backUp: async () => {
      const [records, waiting] = [[], [undefined]]
      for (const after of waiting) {
        const page = await client.post("/backup", { after })
        records.push(...page.records)
        waiting.push(...page.next)
      }
      return [...records, { kind: "end", lines: records.length }]
    },
    restore: (records, [{ ledger, takenAt }] = records) =>
      send("PUT", "/control/restore", { backup: { ledger, takenAt }, records }),
    /** The history, oldest first, as in "12:00 ok" and "12:01 skipped stopped". */
    story: async (job = "job") =>
      (await client.history(job))
        .map(({ slot, outcome, reason }) => [slot.slice(11, 16), outcome, reason].filter(Boolean).join(" "))
        .reverse(),
  }
  return client
}
