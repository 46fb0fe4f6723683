/** Choose a package, see what it is and who signed it, grant what it asks for, and install exactly that. */
import { Button, Divider, FileButton, Group, Stack, Text, TextInput } from "@mantine/core"
import * as Effect from "effect/Effect"
import { FileUp } from "lucide-react"
import { useState } from "react"
import type { Inspection } from "../../../../src/services/site/api/PackagesApi.ts"
import type { PackageSource } from "../../../../src/services/site/packages/InstallPackage.ts"
import { inBoth, noPermissions } from "../../../../src/services/site/packages/Manifest.ts"
import { closeDialog, DialogForm, openDialog } from "../../shell/Dialog.tsx"
import { Facts, Notice } from "../../shell/Figures.tsx"
import { Form, useValues } from "../../shell/Form.tsx"
import { notify, useAction, useRead } from "../../shell/requests.ts"
import { Failure, Loaded } from "../../shell/States.tsx"
import { site } from "../api.ts"
import { LiveRun } from "../LiveRun.tsx"
import { bytesOf } from "../operations/transfers.tsx"
import { eventsInWords, Grants } from "./Grants.tsx"
import { TrustForm } from "./Keys.tsx"

const Choose = ({ onChoose }: { onChoose: (source: PackageSource) => void }) => {
  const { values, text } = useValues({ url: "" })
  const upload = useAction(
    (file: File) => Effect.flatMap(bytesOf(file), (payload) => site.packages.upload({ payload })),
    {
      inline: true,
      onSuccess: onChoose,
    },
  )
  return (
    <Form onSubmit={() => onChoose({ url: values.url })}>
      <Text size="sm">You see what it is, and who signed it, before anything is installed.</Text>
      <FileButton onChange={(file) => file && upload.mutate(file)}>
        {(props) => (
          <Button {...props} leftSection={<FileUp />} loading={upload.isPending}>
            Choose a package file
          </Button>
        )}
      </FileButton>
      <Failure error={upload.error} />
      <Divider label="or" />
      <Group align="flex-end" gap="xs">
        <TextInput type="url" label="Its address" placeholder="https://" flex={1} required {...text("url")} />
        <Button type="submit" variant="default">
          Fetch
        </Button>
      </Group>
    </Form>
  )
}

const Consent = ({ source, inspection }: { source: PackageSource; inspection: Inspection }) => {
  const { manifest, digest, installed } = inspection
  const [grant, setGrant] = useState(inBoth(manifest.permissions, installed?.granted ?? noPermissions))
  const install = useAction(() => site.packages.install({ payload: { source, digest, grant } }), { inline: true })
  if (install.data) {
    return (
      <LiveRun
        id={install.data.runId}
        onEnd={({ status }) => {
          if (status !== "complete") return
          closeDialog()
          notify(`${manifest.name} ${manifest.version} is installed.`)
        }}
      />
    )
  }
  return (
    <DialogForm label="Install" action={install}>
      <Grants asked={manifest.permissions} granted={grant} onChange={setGrant} />
      {installed && (
        <Notice tone="warning" title={`This replaces ${installed.manifest.name} ${installed.manifest.version}`}>
          {installed.active && "It is in use, so the site changes at once."}
        </Notice>
      )}
    </DialogForm>
  )
}

const Review = ({ source, onBack }: { source: PackageSource; onBack: (() => void) | undefined }) => {
  // It is read once: the digest that the install insists on must be that of what was shown.
  const query = useRead(["inspection", source], site.packages.inspect({ payload: { source } }), {
    staleTime: "static",
    gcTime: 0,
  })
  const keys = useRead(["package keys"], site.packages.keys()).data?.keys
  if (query.error && onBack) {
    return (
      <Stack>
        <Failure error={query.error} />
        <Button variant="default" onClick={onBack}>
          Choose another
        </Button>
      </Stack>
    )
  }
  return (
    <Loaded query={query}>
      {(inspection) => {
        const { manifest, signer, obstacles } = inspection
        const signedBy = signer
          ? (signer.name ?? keys?.find(({ key }) => key === signer.key)?.name)
          : "It came with Pawl"
        return (
          <Stack>
            <Facts
              facts={{
                [manifest.kind === "theme" ? "Theme" : "Plugin"]: `${manifest.name} ${manifest.version}`,
                About: manifest.description,
                "Signed by": signedBy,
                Blocks: manifest.blocks.map(({ label }) => label).join(", "),
                "Runs code on": eventsInWords(manifest),
              }}
            />
            {obstacles.map((obstacle) => (
              <Notice key={obstacle} tone="critical" title={obstacle} />
            ))}
            {obstacles.length === 0 && signer && signedBy === undefined && (
              <>
                <Notice tone="warning" title="Signed by a key that this site does not trust" />
                <TrustForm signer={signer.key} />
              </>
            )}
            {obstacles.length === 0 && signedBy !== undefined && <Consent source={source} inspection={inspection} />}
          </Stack>
        )
      }}
    </Loaded>
  )
}

const Install = ({ given }: { given: PackageSource | undefined }) => {
  const [source, setSource] = useState(given)
  return source ? (
    <Review source={source} onBack={given ? undefined : () => setSource(undefined)} />
  ) : (
    <Choose onChoose={setSource} />
  )
}

export const openInstall = (title: string, source?: PackageSource): void =>
  openDialog(title, <Install given={source} />, "lg")
