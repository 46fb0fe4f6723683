/** What a caller may do, and to which jobs. */
import type { Caller, Need } from "../../../services/cron/api/Auth.ts"
import type { CatalogJob } from "../../../services/cron/Catalog.ts"

const ladder = ["viewer", "operator", "admin"] as const

export const meets = ({ role }: Caller, { role: least = "operator", scheduler }: Need): boolean =>
  role === "scheduler" ? scheduler === true : ladder.indexOf(role) >= ladder.indexOf(least)

export const hasApp = ({ apps }: Pick<Caller, "apps">, app: string): boolean => apps?.includes(app) ?? true

/** Whether all of `apps` are the caller's. Null stands for every app. */
export const hasApps = (caller: Pick<Caller, "apps">, apps: ReadonlyArray<string> | null): boolean =>
  apps === null ? caller.apps === undefined : apps.every((app) => hasApp(caller, app))

export const soleApp = ({ apps }: { readonly apps?: ReadonlyArray<string> | null | undefined }): string | undefined =>
  apps?.length === 1 ? apps[0] : undefined

export const reaches = (caller: Caller, { app, source }: Pick<CatalogJob, "app" | "source">): boolean =>
  hasApp(caller, app) && (caller.role !== "scheduler" || source === "api")

export const reachesEveryJob = ({ role, apps }: Caller): boolean => apps === undefined && role !== "scheduler"

/** Narrows a filter of jobs to those that the caller reaches. */
export const withinReach = <Filter extends { readonly source?: "file" | "api" | undefined }>(
  { role, apps }: Caller,
  filter: Filter,
): Filter & Pick<Caller, "apps"> =>
  role === "scheduler" ? { ...filter, source: "api", apps: filter.source === "file" ? [] : apps } : { ...filter, apps }

export const outOfReach = ({ name, role, apps }: Caller, what: string): string =>
  `${name} is limited to the ${role === "scheduler" ? "run-time " : ""}jobs${apps ? ` of ${apps.join(", ")}` : ""}, which leaves out ${what}.`

export const lacksRole = ({ name, role }: Caller, { role: least = "operator", scheduler }: Need): string =>
  `${name} has the role ${role}, and this takes ${least}${scheduler ? " or scheduler" : ""}.`
