import { checkList } from "../../services/platform/Health.ts"
import { backupCheck, outsideCopyCheck, restoreCheck } from "./backup/health.ts"
import { pluginsCheck } from "./packages/health.ts"
import { originCheck, purgeCheck, releasesCheck, schedulesCheck } from "./publish/health.ts"

/** The site's own health checks, beside the platform's checks of loops and runs. */
export const healthChecks = checkList(
  backupCheck,
  outsideCopyCheck,
  restoreCheck,
  schedulesCheck,
  releasesCheck,
  purgeCheck,
  originCheck,
  pluginsCheck,
)
