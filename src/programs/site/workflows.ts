import { workflowList } from "../../services/platform/Workflow.ts"

/** Each also has a class in src/site.ts and a binding in wrangler.site.toml. */
export const workflows = workflowList(
  // One line for each Workflow.
)
