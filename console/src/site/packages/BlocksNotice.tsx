import { Anchor } from "@mantine/core"
import { noFieldForBlocks } from "../../../../src/lib/site/packages/Shortcomings.ts"
import type { Manifest } from "../../../../src/services/site/packages/Manifest.ts"
import { Notice } from "../../shell/Figures.tsx"
import { useCollections } from "../api.ts"

export const BlocksNotice = ({ manifest }: { manifest: Manifest }) => {
  const sentence = noFieldForBlocks(manifest, useCollections().data ?? [])
  return (
    sentence && (
      <Notice tone="notice">
        {sentence}{" "}
        <Anchor href="#/collections" inherit underline="always">
          Go to Collections
        </Anchor>
      </Notice>
    )
  )
}
