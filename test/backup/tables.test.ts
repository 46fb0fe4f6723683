import { expect } from "@effect/vitest"
import * as Tables from "../../src/lib/site/backup/Tables.ts"
import { query } from "../support/backup.ts"
import { siteTest } from "../support/site.ts"

siteTest("every table is backed up or left out on purpose: see src/lib/site/backup/Tables.ts", function* () {
  const tables = yield* query(
    "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'",
  )
  const named = [...Tables.archivedTables, ...Tables.derivedTables].map(({ name }) => name)
  expect(new Set([...named, ...Tables.operationalTables])).toEqual(new Set(tables.map(({ name }) => name)))
})

siteTest("every column of a backed-up table is backed up", function* () {
  for (const { name, key, columns } of [...Tables.contentTables, ...Tables.identityTables]) {
    const actual = yield* query(`SELECT name, pk FROM pragma_table_info('${name}')`)
    expect(columns).toEqual(actual.map(({ name }) => name))
    expect(key).toEqual(
      actual
        .filter(({ pk }) => pk)
        .toSorted((a, b) => a.pk - b.pk)
        .map(({ name }) => name),
    )
  }
})
