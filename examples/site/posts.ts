import type { ExampleDocument } from "../../src/services/site/ExampleSite.ts"
import { picture } from "./pictures.ts"

export const posts: ReadonlyArray<ExampleDocument> = [
  {
    collection: "posts",
    slug: "from-the-presidents-perch",
    day: -1,
    authors: ["Marjorie Covert"],
    categories: ["Notices"],
    tags: ["Butter"],
    fields: {
      title: "From the President’s perch",
      summary: "After some generations of discussion, the Society has a website. Please approach it slowly.",
      image: picture("pheasant"),
      body: `There has long been a misunderstanding about the pheasant and the pie. The Society exists to correct it: we \
belong on the *outside*, holding the brush.

Until now our Proceedings were written in icing and read aloud once. This was agreeable, but it has left us with no \
archive. The Council has therefore resolved that they shall appear here, where they cannot be eaten.

## What you will find

- [Recipes](/recipes), each tested three times and then once more with the door shut properly.
- [Meetings](/meetings), to which guests are welcome if they leave the dog at home.
- [The Fellows](/fellows), or those who would stand still for a portrait.

> A bird who can keep her butter cold can keep her head. She should attempt both.

## A word to the editor

Everything here may be changed from [the console](/admin). You will find one draft that Mr Spinney has not finished, \
and one notice that will publish itself next week. Alter whatever you like. Each version is kept, which is more than \
can be said for the éclairs.`,
    },
  },
  {
    collection: "posts",
    slug: "on-lamination-without-thumbs",
    day: -5,
    authors: ["Barnaby Spinney"],
    categories: ["Papers"],
    tags: ["Butter", "Technique"],
    fields: {
      title: "On lamination without thumbs",
      summary: "Cold feet, long thought a defect of character, prove to be the making of the croissant.",
      image: picture("croissant"),
      body: `The human baker has warm hands and must work quickly. The pheasant has been standing in a wet field since dawn, \
and may take as long as he likes.

## The method

Enclose the butter in the dough. Walk the length of it, evenly, as though you had not noticed it was there. Fold in \
three, turn, and retire to the hedge for half an hour while it rests.

| Turns | Layers of butter | Finding of the panel |
| ----: | ---------------: | :------------------- |
|     1 |                3 | A sandwich           |
|     2 |                9 | Promising            |
|     3 |               27 | **A croissant**      |
|     6 |              729 | Brioche, the long way round |

## The arithmetic

Fellows who lose count may consult the Society’s engine:

\`\`\`js
// A startled fold does not count.
const layers = (turns) => 3 ** turns

layers(3) // 27, and stop there
\`\`\`

The small arrow-shaped marks on the finished article are traditional, and should not be mentioned.`,
    },
  },
  {
    collection: "posts",
    slug: "the-croquembouche-inquiry",
    day: -12,
    authors: ["Marjorie Covert", "Saffron Jin"],
    categories: ["Papers"],
    tags: ["Mishaps", "Sugar"],
    fields: {
      title: "The croquembouche inquiry reports",
      summary: "The tower leaned by four degrees. Nobody is to blame, and he has apologised.",
      image: picture("croquembouche"),
      body: `The committee has sat for nine days, for two of them on the evidence. We can now set out what happened at the \
Founders’ Dinner.

1. At **7.02** the tower stood upright, at two hundred and twelve buns.
2. At **7.04** a Fellow observed that one bun near the bottom did not seem to be doing anything.
3. At **7.05** it became clear what it had been doing.

## Findings

The caramel was sound. The choux was, by the account of every witness and of several who came only to be witnesses, \
excellent. The tower held its new angle until the toasts, and was admired by a visitor from Pisa.

## Recommendations

A croquembouche shall be eaten from the top. Fellows who cannot reach the top are reminded that they can, in an \
emergency and for about eight seconds, fly.`,
    },
  },
  {
    collection: "posts",
    slug: "a-macaron-has-feet",
    day: -20,
    authors: ["Saffron Jin"],
    categories: ["Papers"],
    tags: ["Sugar", "Technique"],
    fields: {
      title: "A macaron has feet. Is it one of us?",
      summary:
        "It is brightly coloured, fragile, and goes to pieces in damp weather. The case is stronger than it looks.",
      image: picture("macarons"),
      body: `The ruffle at the base of a macaron is called its *foot*. On learning this, a junior member proposed one for \
Fellowship, and the rules oblige us to consider it.

## For

It must be left alone for half an hour before it will do anything. It is mostly air. It comes in colours that nature \
has otherwise trusted only to me.

## Against

It has never once run into a road.

## Conclusion

The candidate was called for interview on Tuesday, with eleven referees. By the end of the interview none could be \
found. We have asked the kitchen to send more candidates.`,
    },
  },
  {
    collection: "posts",
    slug: "notes-from-the-bramble-patch",
    day: -33,
    authors: ["Barnaby Spinney"],
    categories: ["Notices"],
    tags: ["Hedgerow", "Mishaps"],
    fields: {
      title: "Notes from the bramble patch",
      summary: "Four thousand blackberries were picked. Thirty-six reached the kitchen, which is a record.",
      image: picture("tart"),
      body: `The annual expedition set out at first light, in single file, with a basket each and the best intentions.

The difficulty is well known. A pheasant picks a blackberry with the same instrument that he eats it with, and the two \
operations differ by about an inch. This year we tried whistling on the way home. It was a short concert.

Thirty-six berries is, happily, just what the [hedgerow tart](/recipes/hedgerow-tart) requires. It was served on \
Sunday to a party who all said that they were not very hungry, through purple beaks.`,
    },
  },
  {
    collection: "posts",
    slug: "silence-for-the-souffle",
    day: 7,
    authors: ["Marjorie Covert"],
    categories: ["Notices"],
    tags: ["Technique"],
    fields: {
      title: "Silence is requested for the soufflé",
      summary: "For twelve minutes on Thursday, nobody is to burst out of anything.",
      image: picture("souffle"),
      body: `The Society will attempt its [vanilla soufflé](/recipes/vanilla-souffle) on Thursday at four.

Fellows who feel that they may be about to rise vertically, shouting, are asked to do so beforehand. The gate has been \
oiled and the wood pigeon has been spoken to.`,
    },
  },
  {
    collection: "posts",
    slug: "the-egg-question",
    authors: ["Barnaby Spinney"],
    categories: ["Papers"],
    fields: {
      title: "The egg question",
      summary: "We are often asked where we get them.",
      body: `It is a delicate matter, and I have been asked to put it delicately.

*Find out how to put it. Ask the hens next door whether they mind being named.*`,
    },
  },
]
