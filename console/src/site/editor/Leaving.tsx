import { Button, Group, Modal, Text } from "@mantine/core"
import { useWindowEvent } from "@mantine/hooks"
import { useEffect } from "react"
import { useBlocker } from "react-router"
import type { Editing } from "./Draft.ts"

/** Holds the person back while leaving would lose something, and lets them go as soon as it would not. */
export const Leaving = ({ state: { uploads, kept, edits, unentered } }: Editing) => {
  const isUploading = uploads.length > 0
  const wouldLose = isUploading || (!kept && edits.length > 0)
  // The first save replaces the address, and the editor stays.
  const blocker = useBlocker(({ historyAction }) => wouldLose && String(historyAction) !== "REPLACE")
  useWindowEvent("beforeunload", (event) => (wouldLose || unentered !== "") && event.preventDefault())
  useEffect(() => {
    if (!wouldLose) blocker.proceed?.()
  }, [wouldLose, blocker])
  const stay = () => blocker.reset?.()
  return (
    <Modal
      opened={blocker.state === "blocked"}
      onClose={stay}
      title={isUploading ? "Still uploading" : "Not saved yet"}
    >
      <Text size="sm">
        {isUploading
          ? "The editor closes by itself once the file is in its place. If you leave now, the document will lack it."
          : "This browser has no room to keep your changes. The editor closes by itself once the site has them."}
      </Text>
      <Group justify="flex-end" gap="xs" mt="md">
        <Button variant="default" onClick={() => blocker.proceed?.()}>
          Leave now
        </Button>
        <Button onClick={stay} data-autofocus>
          Stay
        </Button>
      </Group>
    </Modal>
  )
}
