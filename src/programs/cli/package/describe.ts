import { describePermissions, type Manifest } from "../../../services/site/packages/Manifest.ts"

export const titleOf = ({ kind, id, version }: Pick<Manifest, "kind" | "id" | "version">): string =>
  `${kind} ${id} ${version}`

export const bulleted = (lines: ReadonlyArray<string>): string => lines.map((line) => `\n  - ${line}`).join("")

export const describe = ({ blocks, events, permissions }: Manifest): string =>
  bulleted([
    ...(blocks.length > 0 ? [`adds the blocks ${blocks.map(({ type }) => type).join(", ")}`] : []),
    ...(events.length > 0 ? [`is told of: ${events.join(", ")}`] : []),
    ...describePermissions(permissions).map((permission) => `asks to ${permission}`),
  ])
