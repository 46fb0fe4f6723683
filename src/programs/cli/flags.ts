import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import { instantExpected, parseInstant } from "../../services/platform/Instant.ts"

export const switchFlag = (name: string, description: string): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))

export const optionalFlag = <A>(flag: Flag.Flag<A>, description: string): Flag.Flag<Option.Option<A>> =>
  flag.pipe(Flag.withDescription(description), Flag.optional)

export const timeFlag = (name: string, description: string): Flag.Flag<number> =>
  Flag.String(name).pipe(
    Flag.withMetavar("TIME"),
    Flag.withDescription(description),
    Flag.filterMap(
      (text) => Option.fromUndefinedOr(parseInstant(text)),
      () => instantExpected.replace("Expected ", ""),
    ),
  )

export const countFlag = (name: string, description: string, fallback: number, maximum: number): Flag.Flag<number> =>
  Flag.Int(name).pipe(
    Flag.withDescription(`${description} (${fallback} by default)`),
    Flag.filter(
      (count) => count >= 1 && count <= maximum,
      () => `a number from 1 to ${maximum}`,
    ),
    Flag.withDefault(fallback),
  )
