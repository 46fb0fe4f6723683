import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { beforeImport } from "../../../services/site/model/Document.ts"
import { type Member, type Membership, Translations } from "../../../services/site/Translations.ts"
import { storeLayer } from "../Database.ts"
import { inDocument, jsonPath, literal } from "./StatePaths.ts"

const versionsOf = (id: string): string =>
  `entity_versions WHERE type = 'document' AND id = ${id} AND state IS NOT NULL`

const contentIn = (state: string): string => `${state} ->> ${jsonPath("document", "draft.content")}`

const original = `e.state ->> ${jsonPath("document", "draft.translationOf")}`

const translatedFrom = `e.state ->> ${jsonPath("document", "translatedFrom")}`

/** Equal for two contents with the same values, as after an edit that was undone. Values in R2 are taken to differ. */
const valuesOf = (content: string): string =>
  `coalesce((SELECT fields FROM contents WHERE id = ${content}), ${content})`

// An import does not say which version was translated, so it is taken to be the one that came with the translation.
const translated = `coalesce(
  (SELECT max(commit_no) FROM ${versionsOf("o.id")} AND commit_no <= coalesce(
    ${translatedFrom}, (SELECT min(commit_no) FROM ${versionsOf("e.id")}))),
  (SELECT min(commit_no) FROM ${versionsOf("o.id")}))`

/**
 * For the document `e`, the version of its original that it was translated from, if the original's values have changed
 * since. A migration gives them another form, which is no change.
 */
export const outdatedSince = literal(`iif(${original} IS NULL, NULL, (
  SELECT iif(${translatedFrom} IS ${beforeImport}, ${beforeImport}, b.commit_no) FROM documents o
  CROSS JOIN entity_versions b ON b.type = 'document' AND b.id = o.id AND b.commit_no = ${translated}
  WHERE o.id = ${original} AND NOT o.trashed AND (${translatedFrom} IS ${beforeImport} OR o.content_id <> ${contentIn("b.state")}
    AND (b.commit_no < ${translatedFrom} OR ${valuesOf("o.content_id")} <> ${valuesOf(contentIn("b.state"))}) AND EXISTS (
    SELECT 1 FROM entity_versions later CROSS JOIN commits ON no = later.commit_no
    WHERE later.type = 'document' AND later.id = o.id AND later.commit_no > b.commit_no AND action <> 'migrate'
      AND ${contentIn("later.state")} <> (
        SELECT ${contentIn("state")} FROM ${versionsOf("o.id")} AND commit_no < later.commit_no ORDER BY commit_no DESC LIMIT 1)))))`)

/** Such a version is kept, to show what has changed since. */
export const isTranslated = (sql: SqlClient, documentId: Fragment, version: Fragment): Fragment => sql`EXISTS (
  SELECT 1 FROM documents translation CROSS JOIN entities latest ON latest.type = 'document' AND latest.id = translation.id
  WHERE translation.original = ${documentId} AND latest.state ->> ${inDocument("translatedFrom")} = ${version})`

export const layer = storeLayer(Translations, ({ sql, all, first, guard }) => {
  const members = (group: Fragment): Fragment => {
    const isMember = sql`(original = ${group} OR id = ${group} AND +original IS NULL)`
    return sql`SELECT id, locale FROM documents WHERE ${isMember} AND NOT trashed
      UNION ALL SELECT id, locale FROM live_documents WHERE ${isMember}
      UNION ALL SELECT p.id, lower(coalesce(p.edition ->> 'locale', '')) FROM release_documents p
      CROSS JOIN releases r ON r.id = p.release AND r.published_at IS NULL CROSS JOIN documents d ON d.n = p.n AND NOT d.trashed
      WHERE p.edition ->> 'translationOf' = ${group} OR p.id = ${group} AND p.edition IS NOT NULL AND +(p.edition ->> 'translationOf') IS NULL`
  }

  const clashing = (wanted: ReadonlyArray<Membership>): Fragment => sql`
    SELECT w.value ->> 'id' AS id FROM json_each(${JSON.stringify(wanted)}) w
    WHERE EXISTS (SELECT 1 FROM (${members(sql`(w.value ->> 'group')`)}) m
                  WHERE m.id <> w.value ->> 'id' AND m.locale = coalesce(w.value ->> 'locale', m.locale))`

  const inUse = (locales: ReadonlyArray<string>): Fragment => sql`
    SELECT value FROM json_each(${JSON.stringify(locales)})
    WHERE EXISTS (SELECT 1 FROM documents WHERE locale = lower(value) AND locale <> '' AND NOT trashed)
      OR EXISTS (SELECT 1 FROM live_documents WHERE locale = lower(value) AND locale <> '')
      OR EXISTS (SELECT 1 FROM releases r CROSS JOIN release_documents p ON p.release = r.id
                 WHERE r.published_at IS NULL AND p.edition ->> 'locale' = value)`

  return Translations.of({
    membersOf: (group) => all(sql<Member>`${members(sql`${group}`)}`),
    clashing: (wanted) => Effect.map(all(sql<{ id: string }>`${clashing(wanted)}`), (rows) => rows.map(({ id }) => id)),
    requireAlone: (wanted) => [guard("translations", clashing(wanted))],
    firstInUse: (locales) => Effect.map(first(sql<{ value: string }>`${inUse(locales)}`), (row) => row?.value),
    requireUnused: (locales) => [guard("translations", inUse(locales))],
  })
})
