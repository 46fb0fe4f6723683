import { type ExamplePicture, exampleId } from "../../src/services/site/ExampleSite.ts"
import barnaby from "./pictures/barnaby.svg"
import crest from "./pictures/crest.svg"
import croissant from "./pictures/croissant.svg"
import croquembouche from "./pictures/croquembouche.svg"
import macarons from "./pictures/macarons.svg"
import marjorie from "./pictures/marjorie.svg"
import pheasant from "./pictures/pheasant.svg"
import saffron from "./pictures/saffron.svg"
import souffle from "./pictures/souffle.svg"
import tart from "./pictures/tart.svg"
import tea from "./pictures/tea.svg"

export const pictures = [
  { name: "barnaby", svg: barnaby, alt: "A cock pheasant in a chef's hat and a bow tie" },
  {
    name: "crest",
    svg: crest,
    alt: "The Society's arms: a pheasant above a rolling pin, crowned, between two ears of wheat",
  },
  { name: "croissant", svg: croissant, alt: "A croissant steaming on a plate" },
  { name: "croquembouche", svg: croquembouche, alt: "A leaning tower of choux buns, with one bun on the table" },
  { name: "macarons", svg: macarons, alt: "Four macarons in a stack, and one rolling away" },
  { name: "marjorie", svg: marjorie, alt: "A hen pheasant in a chef's hat, spectacles and pearls" },
  { name: "pheasant", svg: pheasant, alt: "A pheasant in a chef's hat inspects a pink cake of three tiers" },
  { name: "saffron", svg: saffron, alt: "A golden pheasant in a chef's hat" },
  { name: "souffle", svg: souffle, alt: "A tall soufflé in a white dish" },
  { name: "tart", svg: tart, alt: "A blackberry tart on a checked cloth" },
  { name: "tea", svg: tea, alt: "A green teapot with a feather on it, beside a steaming cup" },
] as const satisfies ReadonlyArray<ExamplePicture>

export const picture = (name: (typeof pictures)[number]["name"]): string => exampleId("media", name)
