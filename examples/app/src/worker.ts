import { makeBoard } from "./board.ts"
import { cronRoutes } from "./routes.ts"

const board = makeBoard()

export default {
  fetch(request: Request, env: Record<string, string>): Response | Promise<Response> {
    const { pathname } = new URL(request.url)
    if (pathname === "/") return Response.json({ tasks: board.tasks, sent: board.sent })
    return cronRoutes(board, env)[pathname]?.(request) ?? new Response("Not found", { status: 404 })
  },
}
