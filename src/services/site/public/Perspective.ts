import * as Context from "effect/Context"

/** Which state of the site is read. */
export type Perspective =
  | { readonly _tag: "Live" }
  /** As if every draft outside the trash were published. */
  | { readonly _tag: "Drafts" }
  /** As the release will leave it. */
  | { readonly _tag: "Release"; readonly id: string }

/** Every read through `Published` follows this. Whoever provides another than the default has checked who is asking. */
export const Perspective = Context.Reference<Perspective>("pawl/site/Perspective", {
  defaultValue: () => ({ _tag: "Live" }),
})
