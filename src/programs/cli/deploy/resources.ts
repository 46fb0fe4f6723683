import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CommandFailed } from "../../../services/cli/CommandFailed.ts"
import { configFlags, type WorkerConfig, Wrangler } from "../../../services/cli/Wrangler.ts"

const Named = Schema.fromJsonString(Schema.Array(Schema.Struct({ name: Schema.String })))

/**
 * What wrangler prints, or undefined if it says that the thing asked about is `absent`. Any other failure ends the
 * deploy: a failed lookup must not be mistaken for a missing resource.
 */
const ask = Effect.fnUntraced(function* (config: WorkerConfig, args: ReadonlyArray<string>, absent?: RegExp) {
  const { ok, stdout, stderr } = yield* (yield* Wrangler).ask([...args, ...configFlags(config)])
  if (ok) return stdout
  if (absent?.test(stderr)) return undefined
  return yield* new CommandFailed({ message: `\`wrangler ${args.join(" ")}\` failed:\n${(stderr || stdout).trim()}` })
})

/** Behind a proxy, wrangler prints a line of its own before the list. */
const namesIn = (listing = "[]") =>
  Effect.map(Schema.decodeEffect(Named)(listing.slice(listing.search(/^\[/m))), (all) => all.map(({ name }) => name))

export const secretNames = (
  config: WorkerConfig,
): Effect.Effect<Array<string>, CommandFailed | Schema.SchemaError, Wrangler> =>
  Effect.flatMap(ask(config, ["secret", "list", "--format", "json"], /Worker ".*" not found/), namesIn)

/** Before the code goes up, so that it never runs against tables that are not there yet. */
export const prepareDatabases = Effect.fnUntraced(function* (config: WorkerConfig) {
  if (config.databases.length === 0) return
  const wrangler = yield* Wrangler
  const existing = yield* namesIn(yield* ask(config, ["d1", "list", "--json"]))
  for (const { binding, name, hasId } of config.databases) {
    if (!hasId && !existing.includes(name)) yield* ask(config, ["d1", "create", name])
    yield* wrangler.run(["d1", "migrations", "apply", binding, "--remote", "--force", ...configFlags(config)])
  }
})

export const prepareBuckets = Effect.fnUntraced(function* (config: WorkerConfig) {
  for (const { name, jurisdiction } of config.buckets) {
    const bucket = jurisdiction === undefined ? [name] : [name, "--jurisdiction", jurisdiction]
    const found = yield* ask(config, ["r2", "bucket", "info", ...bucket, "--json"], /\[code: 10006\]/)
    if (found === undefined) yield* ask(config, ["r2", "bucket", "create", ...bucket])
  }
})
