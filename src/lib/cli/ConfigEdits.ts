/** Edits to the text of a wrangler.toml that keep its comments, which parsing and writing it again would not. */

import * as Toml from "smol-toml"

export const withVariable = (toml: string, name: string, value: string): string => {
  const line = `${name} = ${JSON.stringify(value)}`
  const table = /^\[vars\].*(?:\r?\n(?!\[).*)*/m
  if (!table.test(toml)) return `${toml.trimEnd()}\n\n[vars]\n${line}\n`
  return toml.replace(table, (vars) => {
    const existing = new RegExp(`^${name}\\s*=.*`, "m")
    return existing.test(vars) ? vars.replace(existing, () => line) : vars.replace(/.*/, (head) => `${head}\n${line}`)
  })
}

/** Keys that belong to no table must come before the first one. */
const withTopLevel = (toml: string, line: string): string => toml.replace(/^(?=[ \t]*[^#\s])/m, () => `${line}\n`)

export const withWorkersDev = (toml: string): string => withTopLevel(toml, "workers_dev = true")

export const withCompatibilityFlag = (toml: string, flag: string): string => {
  const list = /^[ \t]*compatibility_flags\s*=\s*\[/m
  const [topLevel = ""] = toml.split(/^[ \t]*\[/m)
  return list.test(topLevel)
    ? toml.replace(list, `$&"${flag}", `)
    : withTopLevel(toml, `compatibility_flags = ["${flag}"]`)
}

export const withDomain = (toml: string, domain: string, environment?: string): string => {
  const table = environment === undefined ? "routes" : `env.${environment}.routes`
  // TOML cannot add to an array that is written inline.
  const open = toml.replace(new RegExp(`^(\\[env\\.${environment}\\]\\r?\\n)routes = \\[\\]\\r?\\n`, "m"), "$1")
  return `${open.trimEnd()}\n\n[[${table}]]\npattern = ${JSON.stringify(domain)}\ncustom_domain = true\n`
}

export const hasEnvironment = (toml: string, name: string): boolean => Object.hasOwn(Object(Toml.parse(toml).env), name)

/** Adds an environment of the cron Worker. It would inherit production's routes, and inherits no binding or variable. */
export const withEnvironment = (toml: string, name: string, vars: Readonly<Record<string, string>>): string => {
  const { durable_objects, version_metadata } = Toml.parse(toml)
  const tables = Toml.stringify({ env: { [name]: { vars, version_metadata, durable_objects } } })
  return `${toml.trimEnd()}\n\n[env.${name}]\nroutes = []\nworkers_dev = true\n\n${tables.trim()}\n`
}

/**
 * Turns the package's own configuration into a project's. The names of Workers, databases, buckets and Workflows are
 * shared by a whole account, so each takes the project's name in place of `pawl`.
 */
export const forProject = (toml: string, project: string, entry: string): string =>
  toml
    .replace(/^((?:name|database_name|bucket_name|service) = ")pawl-/gm, `$1${project}-`)
    .replace(/^main = .*/m, `main = "${entry}"`)
    .replace(/^((?:migrations_dir|directory) = ")(?:\.\/)?/gm, "$1node_modules/pawl/")
