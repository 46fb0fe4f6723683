/** Products, each with a colour, a price and a maker, the same for every contender. */
import { madeUpPost } from "./posts.ts"

export const colours = ["red", "green", "blue", "white", "black"]
export const makerCount = 40

export const makerOf = (index: number) => ({
  title: `Maker ${index}`,
  about: `Maker ${index} has made things since ${1900 + index}.`,
})

export const productOf = (index: number) => ({
  title: `Product ${index}`,
  colour: colours[(index * 7) % colours.length]!,
  price: (index * 7919) % 100_003,
  maker: (index * 13) % makerCount,
  body: madeUpPost(index).body.slice(0, 600),
})
