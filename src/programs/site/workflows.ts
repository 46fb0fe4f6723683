import { workflowList } from "../../services/platform/Workflow.ts"
import { publishDocument } from "./publish/publishDocument.ts"
import { scheduledPublish } from "./publish/scheduledPublish.ts"
import { unpublishDocument } from "./publish/unpublishDocument.ts"
import { rebuildSearchIndex } from "./search/rebuildSearchIndex.ts"
import { migrateField } from "./migrate/migrateField.ts"
import { restoreVersion } from "./rewind/restoreVersion.ts"
import { exportBackup } from "./backup/exportBackup.ts"
import { importContent } from "./importContent.ts"
import { prunePolicies } from "./prune/prunePolicies.ts"
import { sweepMedia } from "./sweep/sweepMedia.ts"
import { installPackage } from "./packages/installPackage.ts"
import { seedExampleSite } from "./seedExampleSite.ts"

/** Each also has a class in src/site.ts and a binding in wrangler.site.toml. */
export const workflows = workflowList(
  publishDocument,
  unpublishDocument,
  scheduledPublish,
  rebuildSearchIndex,
  migrateField,
  restoreVersion,
  exportBackup,
  importContent,
  prunePolicies,
  sweepMedia,
  seedExampleSite,
  installPackage,
)
