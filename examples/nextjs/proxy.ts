import type { NextRequest } from "next/server"

export const proxy = (request: NextRequest): Response | undefined =>
  request.cookies.has("session") ? undefined : new Response("Sign in first.", { status: 401 })

// Schedulers have no session, so their routes must be left out. The fence checks their bearer.
export const config = { matcher: "/((?!api/cron/).*)" }
