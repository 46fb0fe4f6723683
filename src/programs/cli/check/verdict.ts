import type * as Effect from "effect/Effect"

export interface Verdict {
  readonly status: "ok" | "failed" | "not-applicable"
  /** What was seen, or why nothing could be. */
  readonly detail: string
  /** What to do about a failure. */
  readonly advice?: string
}

export const ok = (detail: string): Verdict => ({ status: "ok", detail })
export const failed = (detail: string, advice: string): Verdict => ({ status: "failed", detail, advice })
export const notApplicable = (detail: string): Verdict => ({ status: "not-applicable", detail })

export interface Check {
  readonly name: string
  /** It takes seconds, so `pawl deploy` runs it. */
  readonly quick: boolean
  readonly run: Effect.Effect<Verdict, unknown>
}

/** For what a user cannot mend, since Pawl assumes something that is not so. */
export const pleaseReport = "Please attach the report of `pawl check --out FILE` to an issue of Pawl's."

export const inSeconds = (ms: number): string => `${Math.round(ms / 100) / 10} s`
