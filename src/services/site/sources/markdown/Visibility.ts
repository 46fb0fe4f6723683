/** The many ways in which a generator is told not to publish a file. Any one of them makes it a draft here. */
import * as Predicate from "effect/Predicate"
import { Facts } from "./FrontMatter.ts"
import { covers } from "./Inherited.ts"
import type { Layout } from "./Layout.ts"

const table = (value: unknown): Facts => new Facts(Predicate.isObject(value) ? value : {})

/** By its front matter. */
export const isWithheld = (facts: Facts, timeZone: string | undefined, now: number): boolean =>
  [
    ...["draft", "isDraft", "private", "headless"].map((name) => facts.flag(name)),
    ...["published", "isPublished", "publish", "render", "permalink"].map(
      (name) => facts.isFlag(name) && facts.flag(name) === false,
    ),
    ...["status", "visibility"].map(
      (name) => !/^(?:publish(?:ed)?|public|live|scheduled|future)$/i.test(facts.text(name) ?? "public"),
    ),
    /^(?:never|link|false)$/.test(table(facts.value("build")).text("render") ?? ""),
    table(facts.value("eleventyComputed")).value("permalink") === false,
    facts.text("password") !== undefined,
    (facts.date(["expiryDate", "unpublishDate"], timeZone)?.instant ?? Infinity) <= now,
  ].includes(true)

/** By where it is. Jekyll renders only posts and files with front matter, which is what `isMarked` says. */
export const isUnbuilt = ({ generator, config, root }: Layout, below: string, isMarked: boolean): boolean => {
  if (/(?:^|\/)_?drafts\//i.test(root + below)) return true
  if (generator === "astro") return /(?:^|\/)_/.test(below)
  // A folder of content alone may be Astro's. Hugo's `_index` and Jekyll's two folders are not a way to hide.
  if (generator === "eleventy" || generator === "unknown") return /(?:^|\/)_(?!index\.|posts\/|pages\/)/.test(below)
  if (generator !== "jekyll") return false
  if (/(?:^|\/)_[^/]*$/.test(below)) return true
  const [, collection] = /(?:^|\/)_(?!posts\/|pages\/)([^/]+)\//.exec(below) ?? []
  const isOutput =
    collection === undefined || table(table(config.value("collections")).value(collection)).flag("output")
  return !isMarked || !isOutput || config.list(["exclude"]).some((pattern) => covers(pattern, below))
}
