import { fence } from "pawl-fence"
import { work } from "../../../../lib/work"

// Vercel's `schedules` send POST, where its `crons` send GET.
export const POST = fence((_request, run) => work("cleanup", run))
