import type { ExampleDocument } from "../../src/services/site/ExampleSite.ts"
import { picture } from "./pictures.ts"

export const meetings: ReadonlyArray<ExampleDocument> = [
  {
    collection: "meetings",
    slug: "ordinary-tea",
    day: -3,
    times: { starts: 14 },
    fields: {
      title: "An Ordinary Tea",
      summary: "The Society’s regular meeting, with a paper, a pot and a short panic.",
      image: picture("tea"),
      place: "The old bakehouse",
      guests: true,
      programme: [
        {
          type: "markdown",
          data: {
            text: `## Order of business

1. Minutes of the last meeting, if any are left.
2. Dr Jin will read a paper, *The Macaron: Further Candidates*.
3. Tea.
4. Somebody drops a spoon.
5. Fellows are fetched down from the rafters.`,
          },
        },
        {
          type: "image",
          data: { media: picture("macarons"), alt: "Six macarons", caption: "The candidates, waiting to be called." },
        },
      ],
    },
  },
  {
    collection: "meetings",
    slug: "founders-dinner",
    day: -8,
    times: { starts: 45 },
    tags: ["Sugar"],
    fields: {
      title: "The Founders’ Dinner, second attempt",
      summary: "Seven courses, all of them pudding. Full plumage will be worn.",
      image: picture("croquembouche"),
      place: "The Long Barn",
      guests: false,
      programme: [
        {
          type: "markdown",
          data: {
            text: `The dinner will follow the recommendations of [the inquiry](/posts/the-croquembouche-inquiry). Mr Spinney \
has been given a place of honour, some way from the table.

The toasts are *The Founder*, *Absent Friends* and *The Second of February*.`,
          },
        },
      ],
    },
  },
]
