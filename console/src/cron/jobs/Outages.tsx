import { Button } from "@mantine/core"
import { Link } from "react-router"
import { countedJobs } from "../../../../src/lib/cron/views/Outages.ts"
import { dayMs } from "../../../../src/lib/platform/Durations.ts"
import type { FaultFilter } from "../../../../src/services/cron/api/FaultsApi.ts"
import type { Overview } from "../../../../src/services/cron/api/Views.ts"
import { Notice } from "../../shell/Figures.tsx"
import { withLocalTimes } from "../../shell/Time.tsx"
import { faultsLink } from "../faults/filter.ts"

const SeeSlots = ({ filter }: { filter: FaultFilter }) => (
  <Button component={Link} to={faultsLink(filter)} variant="default" size="xs">
    See the slots
  </Button>
)

/** A job that has recovered needs no attention, but the slots that it lost may. */
export const Outages = ({ outages, faults, now }: Overview) => (
  <>
    {outages.map(({ app, since, until, message, filter }) => (
      <Notice
        key={`${app} ${since}`}
        tone={until === null ? "critical" : "warning"}
        title={app === null ? "Pawl was down" : `An outage of ${app}`}
        actions={<SeeSlots filter={filter} />}
      >
        {withLocalTimes(message)}
      </Notice>
    ))}
    {outages.length === 0 && faults.jobs > 0 && (
      <Notice
        tone="notice"
        title={`${countedJobs(faults)} had missed, failed or unknown slots in the last day`}
        actions={<SeeSlots filter={{ from: now - dayMs }} />}
      />
    )}
  </>
)
