import { defineCollection } from "astro:content"
import { pawlLoader } from "pawl-client/astro"
import { site } from "./site.ts"

export const collections = {
  posts: defineCollection({ loader: pawlLoader({ ...site, collection: "posts" }) }),
}
