import { Group, Stack } from "@mantine/core"
import { SearchX } from "lucide-react"
import { type ReactNode, useState } from "react"
import { folded } from "../../../src/lib/platform/Folding.ts"
import { defaultPageSize } from "../../../src/services/site/api/Paging.ts"
import { Empty, More } from "../shell/States.tsx"
import { SearchBox } from "./SearchBox.tsx"

interface Props<Item> {
  readonly items: ReadonlyArray<Item>
  readonly searchLabel: string
  /** What a search looks in. */
  readonly textOf: (item: Item) => string
  readonly children: (shown: ReadonlyArray<Item>) => ReactNode
}

/** A list that the API gives whole, shown a page at a time. One of more than a page can be searched. */
export const LongList = <Item,>({ items, searchLabel, textOf, children }: Props<Item>) => {
  const [{ search, count }, setView] = useState({ search: "", count: defaultPageSize })
  const words = folded(search).split(/\s+/)
  const found = items.filter((item) => words.every((word) => folded(textOf(item)).includes(word)))
  const fetchNextPage = () => setView({ search, count: count + defaultPageSize })
  return (
    <Stack>
      {(items.length > defaultPageSize || search !== "") && (
        <Group>
          <SearchBox label={searchLabel} onSearch={(typed) => setView({ search: typed, count: defaultPageSize })} />
        </Group>
      )}
      {found.length === 0 && search !== "" ? (
        <Empty icon={SearchX} title="Nothing matches" />
      ) : (
        children(found.slice(0, count))
      )}
      <More query={{ hasNextPage: found.length > count, isFetchingNextPage: false, fetchNextPage }} />
    </Stack>
  )
}
