import { expect, it } from "vitest"
import css from "./fixtures/a.css"
import svg from "./fixtures/a.svg"

it("imports as text the files that Vite would treat as its own", () => {
  expect([css, svg]).toEqual(["p { color: red }\n", "<svg/>\n"])
})
