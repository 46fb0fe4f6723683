import type { Screen } from "../shell/screens.tsx"

/** One line for each screen, in the order of the navigation. */
export const screens: ReadonlyArray<Screen> = []
