import type { NextRequest } from "next/server"
import { fence } from "pawl-fence"
import { work } from "../../../../lib/work"

// One route, two jobs: the gate tells them apart by the query.
export const GET = fence((request: NextRequest, run) => work(`sync ${request.nextUrl.searchParams.get("shard")}`, run))
