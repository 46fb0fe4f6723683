import { Button } from "@mantine/core"
import { Link } from "react-router"
import type { MaintenanceWindow } from "../../../src/services/cron/Holds.ts"
import { Notice } from "../shell/Figures.tsx"
import { formatTime } from "../shell/Time.tsx"

export const scopeOf = ({ app, job }: MaintenanceWindow): string =>
  job ?? (app === null ? "every job" : `the app ${app}`)

export const WindowNotice = ({ window }: { window: MaintenanceWindow }) => (
  <Notice
    tone="notice"
    title={`Maintenance of ${scopeOf(window)} until ${formatTime(window.until)}`}
    actions={
      <Button component={Link} to="/maintenance" variant="default" size="xs">
        See the windows
      </Button>
    }
  >
    Opened by {window.by}
    {window.note ? `: ${window.note}` : "."}
  </Notice>
)
