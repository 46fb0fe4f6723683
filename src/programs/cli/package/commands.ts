import { menu } from "../menu.ts"

export const packageMenu = menu("package", "Make and sign themes and plugins", {
  keygen: async () => (await import("./keys.ts")).keygen,
  new: async () => (await import("./newPackage.ts")).newPackage,
  pack: async () => (await import("./pack.ts")).pack,
  verify: async () => (await import("./pack.ts")).verify,
})
