import type { NextApiRequest, NextApiResponse } from "next"
import { fenceNode } from "pawl-fence/node"
import { work } from "../../../lib/work"

// The Pages Router. This route answers at once, and its run lasts until the work has ended.
export default fenceNode((_req: NextApiRequest, res: NextApiResponse, run) => {
  run.waitUntil(work("report", run))
  res.status(202).json({ accepted: true })
})
