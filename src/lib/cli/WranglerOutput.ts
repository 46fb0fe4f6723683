/** Reads the lines of JSON that wrangler writes to WRANGLER_OUTPUT_FILE_PATH. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

const Deployment = Schema.Struct({ type: Schema.Literal("deploy"), targets: Schema.Array(Schema.String) })

const Failure = Schema.Struct({
  type: Schema.Literal("command-failed"),
  code: Schema.optionalKey(Schema.Unknown),
  message: Schema.String,
})

const entriesOf = <A>(entry: Schema.Codec<A, unknown>, output: string): Array<A> =>
  output.split("\n").flatMap((line) => Option.toArray(Schema.decodeOption(Schema.fromJsonString(entry))(line)))

export const addressesIn = (output: string): Array<string> =>
  entriesOf(Deployment, output).flatMap(({ targets }) => targets)

const needsPaidPlan = "Pawl needs the Workers Paid plan, and this account is on Free. Upgrade it, and deploy again."

/** By Cloudflare's error code. */
const remedies: Record<string, string> = {
  10195: needsPaidPlan,
  100328: needsPaidPlan,
  100117:
    "The domain already has DNS records. Delete its A, AAAA and CNAME records in Cloudflare's dashboard, and run this again.",
}

/** A failure to attach a domain has its code only in the message, since wrangler reports all triggers as one error. */
export const explainFailure = (args: ReadonlyArray<string>, output: string): string => {
  const codes = entriesOf(Failure, output).flatMap(({ code, message }) => [
    String(code),
    ...(message.match(/(?<=\[code: )\d+/g) ?? []),
  ])
  const advice = new Set(codes.flatMap((code) => remedies[code] ?? []))
  return [`\`wrangler ${args.join(" ")}\` failed: see above.`, ...advice].join(" ")
}
