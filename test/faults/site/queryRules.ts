/** What queries must give at one moment of a site, from the API and in the default theme. Worked out from the log alone. */
import { expect } from "vitest"

const newestFirst = ({ live }) => live.toSorted((a, b) => b.live.date - a.live.date || (a.id < b.id ? 1 : -1))
const titles = (documents) => documents.map(({ liveTitle }) => liveTitle)
const withTag = (moment, tag) => newestFirst(moment).filter(({ live }) => live.terms.includes(tag))
const exists = ({ entities }, type, id) => entities.some((entity) => entity.type === type && entity.id === id)

const isSummaryPrivate = ({ entities }) =>
  JSON.parse(entities.find(({ type, id }) => type === "collection" && id === "posts").state).fields.some(
    (field) => field.name === "summary" && field.private,
  )

/** Each address with its answer. Every save fills in the price and the summary. */
const queries = {
  "/api/documents?term=tags/jam&fields=*": (moment) => titles(withTag(moment, "tags/jam")),
  "/api/documents?where[price][exists]=true&fields=price": (moment) => titles(newestFirst(moment)),
  "/api/documents?where[title][gte]=w2&sort=title": (moment) =>
    titles(newestFirst(moment).toReversed())
      .filter((title) => title >= "w2")
      .toSorted((a, b) => (a < b ? -1 : Number(a > b))),
  "/api/counts?by=tags": (moment) =>
    ["tags/jam", "tags/tea"].flatMap((tag) =>
      exists(moment, "term", tag) && withTag(moment, tag).length > 0 ? `${tag} ${withTag(moment, tag).length}` : [],
    ),
}

export const queryPaths = Object.keys(queries)

/** The document, its parent, its neighbours and three related posts. */
const namedOnPage = (moment, path) => {
  const all = newestFirst(moment)
  const index = all.findIndex(({ live }) => live.path === path)
  if (index < 0) return undefined
  const { id, live } = all[index]
  const tags = live.terms.filter((term) => exists(moment, "term", term))
  const related = all.filter((other) => other.id !== id && other.live.terms.some((term) => tags.includes(term)))
  const parent = all.find((other) => other.id === live.parent)
  return new Set(titles([all[index], all[index - 1], all[index + 1], parent, ...related.slice(0, 3)].filter(Boolean)))
}

/** `open` are the states that the site was in while the request lasted, and `words` the titles in the reply. */
export const expectQueriesTrue = (path, { status, text, json }, open, words) => {
  // A save's summary is s17s where its title is w17w.
  const summaries = Array.from(text.matchAll(/\bs(\d+)s\b/g), ([, number]) => `w${number}w`)
  const mayShow = open.flatMap((moment) => (isSummaryPrivate(moment) ? [] : titles(moment.live)))
  expect(
    summaries.filter((title) => !mayShow.includes(title)),
    `${path} shows a private or unpublished value`,
  ).toEqual([])
  if (open.every(isSummaryPrivate) && path.includes("q=hush")) expect(json.hits, "a private word was found").toEqual([])

  if (Object.hasOwn(queries, path)) {
    const given = json.counts?.map(({ id, count }) => `${id} ${count}`) ?? json.documents.map(({ title }) => title)
    expect(open.map(queries[path]), `${path} was never true while it was asked`).toContainEqual(given)
  } else if (status === 200 && /^\/\w$/.test(path)) {
    expect(
      open.map((moment) => namedOnPage(moment, path)),
      `${path} is stale, or mixes two moments`,
    ).toContainEqual(new Set(words))
  }
}
