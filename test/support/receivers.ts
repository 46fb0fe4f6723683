/**
 * Stand-ins for the services that take alerts, with the limits that their own documentation states. Each counts the
 * requests that it `refused`, and answers `down` in place of anything else while that is set.
 */
const standIn = <State>(now: () => number, state: State, take: (body, url: URL, self) => Response) => {
  const self = {
    ...state,
    times: [] as Array<number>,
    refused: [] as Array<number>,
    down: undefined as (() => Response | Promise<Response>) | undefined,
    /** How many requests came in the last so many milliseconds, this one included. */
    within: (millis: number) => self.times.filter((time) => now() - time < millis).length,
    serve: async (request: Request) => {
      self.times.push(now())
      const reply = await (self.down?.() ?? take(await request.json(), new URL(request.url), self))
      if (!reply.ok) self.refused.push(reply.status)
      return reply
    },
  }
  return self
}

const refusal = (status: number, text: string, headers = {}) => new Response(text, { status, headers })

/** An incoming webhook: a post a second, split past 4,000 characters, and `<…>` is a mention or a link. */
export const slack = (now: () => number) =>
  standIn(now, { messages: [] as Array<string>, parsed: [] as Array<string> }, ({ text, link_names }, _, self) => {
    if (self.within(1000) > 1) return refusal(429, "rate_limited", { "retry-after": "30" })
    if (typeof text !== "string" || text === "") return refusal(400, "no_text")
    self.parsed.push(...(text.match(link_names ? /<[^>]*>|@\w+/g : /<[^>]*>/g) ?? []))
    const shown = text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&")
    self.messages.push(...(text.length > 4000 ? [shown.slice(0, 4000), shown.slice(4000)] : [shown]))
    return new Response("ok")
  })

/** A channel's webhook: 2,000 characters, and every mention pings unless `allowed_mentions` says otherwise. */
export const discord = (now: () => number) =>
  standIn(now, { messages: [] as Array<string>, parsed: [] as Array<string>, saves: true }, (body, url, self) => {
    const { content, allowed_mentions: { parse } = { parse: ["users"] } } = body
    // Discord states no rate for one webhook. This is the one that its headers commonly give.
    if (self.within(2000) > 5) return refusal(429, "{}", { "retry-after": "1.5" })
    if (!content || content.length > 2000 || !content.isWellFormed()) return refusal(400, '{"code":50035}')
    const waits = url.searchParams.get("wait") === "true"
    if (!self.saves) return waits ? refusal(500, "{}") : new Response(null, { status: 204 })
    if (parse.length > 0) self.parsed.push(...(content.match(/@everyone|@here|<@&?\d+>/g) ?? []))
    self.parsed.push(...(content.replace(/`[^`]*`/g, "").match(/\[[^\]]*\]\([^)]*\)/g) ?? []))
    self.messages.push(content)
    return waits ? Response.json({ id: "1" }) : new Response(null, { status: 204 })
  })

export const routingKey = "0123456789abcdef0123456789abcdef"

/** Events API v2, for one integration key. `open` has the alerts that are not resolved, by `dedup_key`. */
export const pagerDuty = (now: () => number) =>
  standIn(now, { open: new Map<string, object>(), opened: 0 }, (event, url, self) => {
    const { routing_key, event_action, dedup_key = `random-${self.times.length}`, payload = {}, links = [] } = event
    if (url.pathname !== "/v2/enqueue") return refusal(404, "")
    if (self.within(60_000) > 120) return refusal(429, "Request Limit Exceeded")
    const isTrigger =
      event_action === "trigger" &&
      payload.summary?.length > 0 &&
      payload.summary.length <= 1024 &&
      payload.source?.length > 0 &&
      ["critical", "error", "warning", "info"].includes(payload.severity) &&
      links.every(({ href }) => URL.canParse(href))
    const isSound = routing_key === routingKey && dedup_key.length <= 255 && JSON.stringify(event).length <= 512 * 1024
    if (!isSound || !(isTrigger || (event_action === "resolve" && event.dedup_key)))
      return refusal(400, "invalid event")
    if (!isTrigger) self.open.delete(dedup_key)
    else if (!self.open.has(dedup_key)) {
      self.open.set(dedup_key, event)
      self.opened++
    }
    return Response.json({ status: "success", dedup_key }, { status: 202 })
  })
