import type { ExampleDocument } from "../../src/services/site/ExampleSite.ts"
import { picture } from "./pictures.ts"

export const pages: ReadonlyArray<ExampleDocument> = [
  {
    collection: "pages",
    slug: "about",
    day: -90,
    fields: {
      title: "About the Society",
      summary: "A learned body for the advancement of pastry, by those with most reason to take an interest in it.",
      image: picture("crest"),
      body: `The Society was founded in 1843, when a hen named Augusta Covert was carried into a country-house kitchen, came \
round on the table, and remarked that the crust was overworked. She was head pastry cook for eleven years.

Our Royal Charter followed in 1851. It is thought that the Queen believed she was signing something else.

## Our objects

1. To advance the art of pastry.
2. To remain outside it.

## Our motto

*Supra crustam, non infra*: above the crust, not below.

## Finding us

We meet in the old bakehouse behind the third hedge. From October to January we do not, and you never heard of us.

---

The Society is the example site of Pawl. Its birds are invented; its [recipes](/recipes) follow the usual proportions.`,
    },
  },
  {
    collection: "pages",
    slug: "joining",
    day: -90,
    fields: {
      title: "Joining",
      summary: "Fellowship is open to any pheasant who can make a custard and keep calm, or make a custard.",
      body: `A candidate brings one tart and two proposers to any [meeting](/meetings). The tart is examined first, as the \
proposers keep.

| Grade         | Open to                   | Yearly dues          |
| ------------- | ------------------------- | -------------------- |
| Poult         | Birds in their first year | The washing-up       |
| Fellow        | Pheasants                 | One pound of butter  |
| Corresponding | Partridges, grouse, quail | Half a pound         |
| Honorary      | People                    | Driving more slowly  |

We thank the fox for his many applications, and for his offer to host.`,
    },
  },
]
