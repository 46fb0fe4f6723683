import { Button, Group, Stack } from "@mantine/core"
import * as Equal from "effect/Equal"
import { hunksOf } from "../../../../src/lib/site/values/Hunks.ts"
import { prevailing, regionsOf, type Sides } from "../../../../src/lib/site/values/Regions.ts"
import type { Menu } from "../../../../src/services/site/model/Navigation.ts"
import { Notice } from "../../shell/Figures.tsx"
import { Difference } from "../editor/Difference.tsx"

type Items = Menu["items"]

const asLines = (items: Items): string =>
  items.map(({ label, url, depth = 0 }) => `${"– ".repeat(depth)}${label} (${url})\n`).join("")

/** Every change of both. Where both changed one link, the menu gets both forms of it. */
const combined = (sides: Sides<Items>): Items =>
  regionsOf(sides, { clashes: (growth) => growth > 0 }).flatMap((region) => {
    const side = prevailing(region)
    return side
      ? region[side]
      : [...region.theirs, ...region.mine.filter((it) => !region.theirs.some(Equal.equals(it)))]
  })

/** `onChoose` gets the links to go on editing from. */
export const MenuConflict = ({ sides, onChoose }: { sides: Sides<Items>; onChoose: (items: Items) => void }) => (
  <Stack gap="xs" role="group" aria-label="Someone else's changes">
    <Notice tone="warning" title="Someone changed this menu while you were editing it">
      Their changes are below. Choose what to keep, then save.
    </Notice>
    <Difference hunks={hunksOf(asLines(sides.base), asLines(sides.theirs))} />
    <Group gap="xs">
      <Button size="xs" onClick={() => onChoose(combined(sides))}>
        Keep both
      </Button>
      <Button size="xs" variant="default" onClick={() => onChoose(sides.mine)}>
        Keep only mine
      </Button>
      <Button size="xs" variant="default" onClick={() => onChoose(sides.theirs)}>
        Keep only theirs
      </Button>
    </Group>
  </Stack>
)
