import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Job } from "../../../services/cron/JobsFile.ts"

export class InvalidConfig extends Schema.TaggedError<InvalidConfig>()("InvalidConfig", {
  file: Schema.String,
  problem: Schema.String,
}) {
  override get message(): string {
    return `${this.file}: ${this.problem}`
  }
}

/** One schedule of another scheduler, as far as its file tells. */
export interface Trigger {
  /** Where in the file, as in `crons[2]`. */
  readonly place: string
  /** In Pawl's dialect. */
  readonly schedule: string
  readonly timezone?: string | undefined
  readonly path?: string | undefined
  readonly name?: string | undefined
  readonly method?: Job["method"] | undefined
  readonly timeoutSeconds?: number | undefined
  readonly headers?: Job["headers"] | undefined
  readonly body?: Job["body"] | undefined
  /** Where the call goes, if the file says. */
  readonly host?: string | undefined
  /** Set if it runs a command in place of a call. It tells triggers apart, and is never printed: it may hold secrets. */
  readonly command?: string | undefined
  /** The job's id, if the command names it. */
  readonly id?: string | undefined
  /** Left out for Vercel. */
  readonly scheduler?: string | undefined
  readonly notes?: ReadonlyArray<string> | undefined
}

export interface Found {
  readonly triggers: ReadonlyArray<Trigger>
  readonly notes: ReadonlyArray<string>
}

/** Reads a parsed file. The failure is the problem, with its place. */
export type Dialect = (config: unknown, surroundings: Surroundings) => Result.Result<Found, string>

export interface Surroundings {
  /** The file's own name, without its extension. */
  readonly stem: string
  /** The text of route files beside it, by their relative paths. */
  readonly sources: ReadonlyMap<string, string>
}

export const decodeConfig = <A>(schema: Schema.Codec<A, unknown>, config: unknown): Result.Result<A, string> =>
  Result.mapError(Schema.decodeUnknownResult(schema)(config), ({ message }) => message.replace(/\s*\n\s*/g, " "))
