/** The dependency rules of docs/architecture.md, as a function from a source file to its breaches. */
import { posix } from "node:path"

const mayImport: Record<string, ReadonlyArray<string>> = {
  services: ["services", "lib"],
  lib: ["lib", "services"],
  programs: ["programs", "services", "lib"],
  layers: ["layers", "services", "lib"],
}

const impurities: ReadonlyArray<readonly [RegExp, string]> = [
  [/\bEffect\.run[A-Z]\w*/, "only entries and layers run effects"],
  [/\bDate\.now\b|\bnew Date\(\)|\bperformance\.now\b/, "time comes from Clock"],
  [/\bMath\.random\b|\bcrypto\.(randomUUID|getRandomValues)\b/, "randomness comes from Random or SecureRandom"],
  [/["']cloudflare:[\w-]+["']/, "only entries and layers touch the runtime"],
]

const tierOf = (path: string): string | undefined => /^src\/(services|lib|programs|layers)\//.exec(path)?.[1]

const halfOf = (path: string): string | undefined =>
  /^(?:console\/)?src\/(?:.*\/)?(cron|site|platform|shell)(?:\/|\.ts$)/.exec(path)?.[1]

const importBreach = (path: string, specifier: string): string | undefined => {
  const target = specifier.startsWith(".") ? posix.join(posix.dirname(path), specifier) : undefined
  if (path === "fence/src/node.ts" && specifier.startsWith("node:")) return undefined
  if (path.startsWith("fence/")) return target?.startsWith("fence/") ? undefined : "the fence has no dependencies"
  if (path.startsWith("client/")) return target?.startsWith("client/") ? undefined : "the client has no dependencies"
  if (target === undefined || !/^(console\/)?src\//.test(target)) return undefined

  const allowed = path.startsWith("console/") ? ["services", "lib"] : mayImport[tierOf(path) ?? ""]
  const withinConsole = path.startsWith("console/") && target.startsWith("console/")
  if (allowed !== undefined && !withinConsole && !allowed.includes(tierOf(target) ?? "")) {
    return `${tierOf(path) ?? "the console"} may import only ${allowed.join(", ")}`
  }
  const [from, to] = [halfOf(path), halfOf(target)]
  return from !== undefined && to !== undefined && to !== "platform" && to !== "shell" && from !== to
    ? `${from} may not import ${to}`
    : undefined
}

const lineBreaches = (path: string, line: string): Array<string> => {
  if (/^\s*(\/\/|\/\*|\*)/.test(line)) return []
  const specifier = /(?:^import|^(?:import|export|\}).*\bfrom|\bimport\()\s*["']([^"']+)["']/.exec(line)?.[1]
  const rule = specifier === undefined ? undefined : importBreach(path, specifier)
  const pure = tierOf(path) !== undefined && tierOf(path) !== "layers"
  return [
    ...(rule === undefined ? [] : [`${specifier}: ${rule}`]),
    ...(pure ? impurities : []).flatMap(([pattern, reason]) => {
      const found = pattern.exec(line)
      return found === null ? [] : [`${found[0]}: ${reason}`]
    }),
  ]
}

/** `path` is relative to the repository, with forward slashes. */
export const breachesOf = (path: string, source: string): Array<string> =>
  source.split("\n").flatMap((line, index) => lineBreaches(path, line).map((text) => `${path}:${index + 1}: ${text}`))
