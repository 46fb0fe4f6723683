/** The shape of the example site, whose words and pictures are in examples/site. */
import * as Schema from "effect/Schema"
import { defineWorkflow } from "../platform/Workflow.ts"
import type { TermKind } from "./model/Term.ts"

/** How many of each a run added. */
export const Seeded = Schema.Struct({ collections: Schema.Int, pictures: Schema.Int, documents: Schema.Int })

export const SeedExampleSite = defineWorkflow({
  name: "SeedExampleSite",
  binding: "SEED",
  params: Schema.Struct({}),
  result: Seeded,
})

/** Ids are fixed, which is how a second run knows what is there, however it has been edited or moved since. */
export const exampleId = (prefix: "doc" | "media", key: string): string =>
  `${prefix}_01mb78qn00${key.replaceAll("-", "").padEnd(16, "0").slice(0, 16)}`

export interface ExamplePicture {
  readonly name: string
  readonly alt: string
  readonly svg: string
}

export interface ExampleDocument extends Partial<Record<TermKind, ReadonlyArray<string>>> {
  readonly collection: string
  readonly slug: string
  /** Days from the day of seeding. A later day makes a scheduled document, and none a draft. */
  readonly day?: number
  /** By name. */
  readonly fields: Readonly<Record<string, Schema.Json>>
  /** Date-time fields, by name, in days from the day of seeding. */
  readonly times?: Readonly<Record<string, number>>
}
