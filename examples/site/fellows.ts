import type { ExampleDocument } from "../../src/services/site/ExampleSite.ts"
import { picture } from "./pictures.ts"

export const fellows: ReadonlyArray<ExampleDocument> = [
  {
    collection: "fellows",
    slug: "marjorie-covert",
    day: -80,
    fields: {
      title: "Dame Marjorie Covert",
      summary: "Can tell an underbaked base by the sound it makes being carried past.",
      image: picture("marjorie"),
      office: "President",
      speciality: "Shortcrust",
      letters: "mailto:m@hedge.example",
      body: `Dame Marjorie descends from our founder by a line that she will recite if you stand still. Being the colour of \
a dry ditch, she has attended many meetings at which she was believed to be absent, and has forgotten none of them.`,
      honours: "<ul><li>Order of the Bain-Marie, <em>first class</em></li><li>The Golden Crimp, five times</li></ul>",
    },
  },
  {
    collection: "fellows",
    slug: "barnaby-spinney",
    day: -81,
    fields: {
      title: "Barnaby Spinney",
      summary: "Holds the only key to the cold room, and is fairly sure where.",
      image: picture("barnaby"),
      office: "Keeper of the Butter",
      speciality: "Anything folded",
      letters: "mailto:b@hedge.example",
      body: `Mr Spinney came to the bakehouse by running in front of the dairy van for two miles, it not having occurred to \
him to turn aside. He has looked after the butter ever since. He wishes it known that the bun was already loose.`,
      honours: "<ul><li>Medal for Steadiness Near a Timer, <em>withdrawn</em></li></ul>",
    },
  },
  {
    collection: "fellows",
    slug: "saffron-jin",
    day: -82,
    fields: {
      title: "Dr Saffron Jin",
      summary: "A golden pheasant, and the only Fellow to have been mistaken for his own centrepiece.",
      image: picture("saffron"),
      office: "Reader in Sugar",
      speciality: "Caramel and meringue",
      letters: "mailto:s@hedge.example",
      body: `Dr Jin trained in Chengdu, where he learned to draw in hot sugar, and in Lyon, where he learned to sigh. He \
judges a caramel by holding it against his own neck, from a safe distance, until the two match.`,
      honours: "<ul><li>Doctorate, for <cite>Stiff Peaks: A Memoir</cite></li></ul>",
    },
  },
]
