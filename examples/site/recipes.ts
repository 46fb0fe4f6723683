import { type ExampleDocument, exampleId } from "../../src/services/site/ExampleSite.ts"
import { picture } from "./pictures.ts"

export const recipes: ReadonlyArray<ExampleDocument> = [
  {
    collection: "recipes",
    slug: "hedgerow-tart",
    day: -30,
    authors: ["Marjorie Covert"],
    tags: ["Hedgerow", "Butter"],
    fields: {
      title: "Hedgerow tart",
      summary: "Sweet shortcrust, cold cream, and as many blackberries as survive the walk home.",
      image: picture("tart"),
      serves: 8,
      peril: "Gentle",
      keeper: exampleId("doc", "marjorie-covert"),
      ingredients: [
        "200 g plain flour",
        "100 g cold butter, diced",
        "80 g icing sugar",
        "1 egg, no questions asked",
        "250 g mascarpone",
        "150 ml double cream",
        "36 blackberries (pick 4,000)",
      ],
      method: `1. Rub the butter into the flour and half the sugar. Bind with the egg, and chill for an hour.
2. Roll it out to line a 23 cm tin. Prick the base all over. You have the very thing on your face.
3. Bake under paper and beans for 15 minutes at 190 °C, then uncovered for 10. Do not eat the beans.
4. Whip the mascarpone, the cream and the rest of the sugar, and spread it in the cold case.
5. Set out the berries in rings, with another Fellow watching.`,
    },
  },
  {
    collection: "recipes",
    slug: "vanilla-souffle",
    day: -41,
    authors: ["Saffron Jin"],
    tags: ["Technique", "Sugar"],
    fields: {
      title: "Vanilla soufflé",
      summary: "Goes straight up, very suddenly, and comes down a short way off. We feel that we understand it.",
      image: picture("souffle"),
      serves: 4,
      peril: "Flee to the hedge",
      keeper: exampleId("doc", "saffron-jin"),
      ingredients: [
        "250 ml milk",
        "1 vanilla pod, split",
        "4 eggs, separated",
        "70 g caster sugar, and some for the dishes",
        "30 g plain flour",
        "Soft butter, for the dishes",
      ],
      method: `1. Butter four dishes with upward strokes, and dust them with sugar. Use a brush, whatever else is to hand.
2. Beat the yolks with the flour and half the sugar. Whisk in the milk, heated with the vanilla, and cook until thick.
3. When that has cooled, whip the whites with the rest of the sugar and fold them in.
4. Fill the dishes and bake for 12 minutes at 190 °C. Think of a still pond.
5. Serve at once, at a walk.`,
    },
  },
  {
    collection: "recipes",
    slug: "dawn-croissants",
    day: -55,
    authors: ["Barnaby Spinney"],
    tags: ["Butter", "Technique"],
    fields: {
      title: "Dawn croissants",
      summary: "For those who are up at that hour anyway, making a noise like a rusty gate.",
      image: picture("croissant"),
      serves: 12,
      peril: "Ruffling",
      keeper: exampleId("doc", "barnaby-spinney"),
      ingredients: [
        "500 g strong white flour",
        "300 ml cold milk",
        "55 g sugar",
        "10 g salt",
        "10 g dried yeast",
        "280 g butter, signed for",
        "1 egg, to glaze",
      ],
      method: `1. Knead all but the butter and the egg until smooth. Chill overnight, and go up your tree.
2. Beat the butter into a square and wrap the dough around it.
3. Give it [three turns](/posts/on-lamination-without-thumbs), chilling for half an hour after each.
4. Roll to 4 mm, cut twelve long triangles, and roll them up. Leave for two hours. Do not sit on them, however it feels.
5. Glaze, and bake for 18 minutes at 200 °C.`,
    },
  },
]
