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
  /** The text of a file beside it, if that was read. */
  source(path: string): string | undefined
}

export const decodeConfig = <A>(schema: Schema.Codec<A, unknown>, config: unknown): Result.Result<A, string> =>
  Result.mapError(Schema.decodeUnknownResult(schema)(config), ({ message }) => message.replace(/\s*\n\s*/g, " "))
