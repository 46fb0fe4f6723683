import { Button, Checkbox, Group, Input, NativeSelect, Paper, SimpleGrid, TagsInput, TextInput } from "@mantine/core"
import * as Effect from "effect/Effect"
import { ArrowLeftRight, Plus } from "lucide-react"
import { useState } from "react"
import { useNavigate, useParams } from "react-router"
import { FieldType, fieldTypes } from "../../../../src/lib/site/fields/FieldTypes.ts"
import type { Path } from "../../../../src/services/platform/Refusals.ts"
import type { CollectionDetail, FieldDefinition } from "../../../../src/services/site/api/CollectionsApi.ts"
import type { Field } from "../../../../src/services/site/model/Collection.ts"
import { confirm } from "../../shell/confirm.tsx"
import { openDialog } from "../../shell/Dialog.tsx"
import { errorAt } from "../../shell/failures.ts"
import { Facts } from "../../shell/Figures.tsx"
import { Form } from "../../shell/Form.tsx"
import { Page, Section } from "../../shell/Page.tsx"
import { useAction, useRead } from "../../shell/requests.ts"
import { Loaded } from "../../shell/States.tsx"
import { site, useCollections } from "../api.ts"
import { RowButtons } from "../RowButtons.tsx"
import { SaveBar } from "../SaveBar.tsx"
import { ChangeType } from "./ChangeType.tsx"
import { nameFrom, nameInput, typeChoices } from "./fieldTypes.ts"
import { MoveAddresses } from "./MoveAddresses.tsx"

interface RowProps {
  readonly field: FieldDefinition
  readonly set: (changes: Partial<FieldDefinition>) => void
  /** The error at these keys of the field, or at any. */
  readonly errorIn: (...keys: Path) => string | undefined
  /** Undefined while other changes are unsaved. */
  readonly changeType: (() => void) | undefined
}

const FieldInputs = ({ field, set, errorIn, changeType }: RowProps) => {
  const collections = useCollections().data ?? []
  const { id, label = "", name, type } = field
  const { setting } = fieldTypes[type]
  const otherError = errorIn("label") || errorIn("name") ? undefined : errorIn()
  const relabel = (next: string) =>
    set({ label: next, ...(!id && name === nameFrom(label) && { name: nameFrom(next) }) })
  return (
    <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs" verticalSpacing="xs">
      <TextInput
        label="Label"
        required
        autoFocus={!id}
        error={errorIn("label") ?? (setting ? undefined : otherError)}
        value={label}
        onChange={({ target }) => relabel(target.value)}
      />
      <TextInput
        label="Name"
        {...nameInput}
        error={errorIn("name")}
        value={name}
        onChange={({ target }) => set({ name: target.value })}
      />
      {id === undefined ? (
        <NativeSelect
          label="Type"
          data={typeChoices(FieldType.literals)}
          value={type}
          onChange={({ target }) => set({ type: target.value as FieldType })}
        />
      ) : (
        <Input.Wrapper label="Type" labelElement="div">
          <Button
            variant="default"
            justify="space-between"
            fullWidth
            fw={400}
            title={changeType ? "Change the type" : "Save your other changes first"}
            disabled={!changeType}
            rightSection={<ArrowLeftRight role="img" aria-label="change the type" />}
            onClick={changeType}
          >
            {fieldTypes[type].label}
          </Button>
        </Input.Wrapper>
      )}
      {setting === "options" && (
        <TagsInput
          label="Choices"
          error={otherError}
          style={{ gridColumn: "1 / -1" }}
          splitChars={[]}
          placeholder="Type, then press Enter"
          value={[...(field.options ?? [])]}
          onChange={(options) => set({ options })}
        />
      )}
      {setting === "collection" && (
        <NativeSelect
          label="Refers to"
          error={otherError}
          data={[
            { value: "", label: "Any document" },
            ...collections.map((other) => ({ value: other.id, label: other.label })),
          ]}
          value={field.collection ?? ""}
          onChange={({ target }) => set({ collection: target.value })}
        />
      )}
    </SimpleGrid>
  )
}

const formOf = ({ requiresApproval = false, label, fields, version }: CollectionDetail) => ({
  label,
  requiresApproval,
  version,
  knownIds: fields.map(({ id }) => id),
  fields: fields.map(({ formerly: _, ...field }): FieldDefinition => field) as ReadonlyArray<FieldDefinition>,
})

type Values = ReturnType<typeof formOf>

const Fields = ({
  saved,
  fields,
  changed,
  error,
  onChange,
}: {
  saved: CollectionDetail
  fields: Values["fields"]
  changed: boolean
  error: unknown
  onChange: (fields: Values["fields"]) => void
}) => (
  <Section
    title="Fields"
    description="A new label or name keeps the values. A new type converts them, after a dry run."
  >
    {fields.map((field, index) => {
      const set = (changes: Partial<FieldDefinition>) => onChange(fields.with(index, { ...field, ...changes }))
      const changeType = () =>
        openDialog(
          `Change the type of “${field.label}”`,
          <ChangeType collection={saved.id} field={field as Field} />,
          "xl",
        )
      return (
        <Paper
          key={field.id ?? index}
          bg="var(--pawl-canvas)"
          p="md"
          pb={8}
          role="group"
          aria-label={field.label || "New field"}
        >
          <FieldInputs
            {...{ field, set }}
            errorIn={(...keys) => errorAt(error, "fields", index, ...keys)}
            changeType={changed ? undefined : changeType}
          />
          <Group justify="space-between" mt={8}>
            <Group>
              <Checkbox
                size="xs"
                label="Required to publish"
                checked={field.required ?? false}
                onChange={({ target }) => set({ required: target.checked })}
              />
              {field.name !== "title" && (
                <Checkbox
                  size="xs"
                  label="Private: visitors never see it"
                  checked={field.private ?? false}
                  onChange={({ target }) => set({ private: target.checked })}
                />
              )}
            </Group>
            <RowButtons name={field.label || "the new field"} rows={fields} {...{ index, onChange }} />
          </Group>
        </Paper>
      )
    })}
    <Button
      variant="default"
      leftSection={<Plus />}
      style={{ alignSelf: "start" }}
      onClick={() => onChange([...fields, { name: "", label: "", type: "text" }])}
    >
      Add a field
    </Button>
  </Section>
)

const CollectionForm = ({ saved }: { saved: CollectionDetail }) => {
  const [edited, setEdited] = useState<Values>()
  const { knownIds, ...values } = edited ?? formOf(saved)
  const set = (changes: Partial<Values>) => {
    // The error names a field by its position, which an edit may change.
    if (save.error) save.reset()
    setEdited({ ...values, knownIds, ...changes })
  }
  const removed = saved.fields.filter(({ id }) => knownIds.includes(id) && !values.fields.some((it) => it.id === id))
  const addedByOthers = formOf(saved).fields.filter(({ id = "" }) => !knownIds.includes(id))
  // A new field keeps what was typed for each type that was tried. Only its present type's setting is sent.
  const fields = [...values.fields, ...addedByOthers].map(({ options, collection, ...field }) => ({
    ...field,
    ...(options && fieldTypes[field.type].setting === "options" && { options }),
    ...(collection && fieldTypes[field.type].setting === "collection" && { collection }),
  }))
  const save = useAction(
    (theirs: number | void) =>
      site.collections.save({
        params: { id: saved.id },
        payload: { ...values, fields, remove: removed.map(({ name }) => name), version: theirs ?? values.version },
      }),
    { inline: true, done: "The collection is saved.", onSuccess: () => setEdited(undefined) },
  )
  const confirmRemoval = () =>
    confirm({
      title: `Remove ${new Intl.ListFormat("en").format(removed.map(({ label }) => `“${label}”`))}?`,
      consequence: `Those values leave every document in ${saved.label}, and their pages. Only a rewind brings them back.`,
      label: "Remove and save",
      action: Effect.void,
      onSuccess: () => save.mutate(),
    })
  return (
    <Form onSubmit={() => (removed.length > 0 ? confirmRemoval() : save.mutate())}>
      <Section title="Label and addresses">
        <TextInput
          label="Label"
          required
          error={errorAt(save.error, "label")}
          value={values.label}
          onChange={({ target }) => set({ label: target.value })}
        />
        <Facts
          facts={{ "Each document is at": saved.urlPattern, "The listing is at": saved.listingPath ?? "It has none" }}
        />
        <Button
          variant="default"
          style={{ alignSelf: "start" }}
          disabled={edited !== undefined}
          title={edited && "Save your other changes first"}
          onClick={() => openDialog(`Addresses of ${saved.label}`, <MoveAddresses collection={saved} />, "xl")}
        >
          Change the addresses…
        </Button>
      </Section>
      <Section title="Review">
        <Checkbox
          label="Require approval by a second person"
          description="Nothing goes live, in any way, unless someone other than who last edited it has approved that version."
          checked={values.requiresApproval}
          onChange={({ target }) => set({ requiresApproval: target.checked })}
        />
      </Section>
      <Fields
        saved={saved}
        fields={values.fields}
        error={save.error}
        changed={edited !== undefined}
        onChange={(next) => set({ fields: next })}
      />
      <SaveBar
        changed={edited !== undefined}
        action={save}
        overwrite={save.mutate}
        onDiscard={() => setEdited(undefined)}
      />
    </Form>
  )
}

export default function Collection() {
  const { id = "" } = useParams()
  const navigate = useNavigate()
  const query = useRead(["collection", id], site.collections.get({ params: { id } }))
  const remove = () =>
    confirm({
      title: `Delete ${query.data?.label ?? id}?`,
      consequence: "Its fields and its listing go. This is refused while it has any document, in the trash too.",
      label: "Delete",
      action: site.collections.delete({ params: { id } }),
      onSuccess: () => navigate("/collections"),
    })
  return (
    <Page
      narrow
      title={query.data?.label ?? id}
      back={{ to: "/collections", label: "Collections" }}
      actions={
        <Button variant="subtle" color="red" onClick={remove}>
          Delete…
        </Button>
      }
    >
      <Loaded query={query}>{(saved) => <CollectionForm key={id} saved={saved} />}</Loaded>
    </Page>
  )
}
