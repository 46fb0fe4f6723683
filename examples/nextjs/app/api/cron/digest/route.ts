import { fence } from "pawl-fence"
import { work } from "../../../../lib/work"

export const maxDuration = 60

export const GET = fence((_request, run) => work("digest", run))
