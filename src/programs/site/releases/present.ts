import { warningsOf } from "./warnings.ts"
import { timeOfId } from "../../../services/site/model/Ids.ts"
import { retryOnConflict } from "../commit.ts"
import { releaseStatusOf } from "../../../services/site/model/Release.ts"
import { planRelease } from "./plan.ts"
import { openRelease } from "./open.ts"
import { changedSince, isDocument } from "./undo.ts"
import * as Schema from "effect/Schema"
import { ReleaseDetail, ReleaseDocument, ReleaseSummary } from "../../../services/site/api/ReleasesApi.ts"
import { Part } from "../../../services/site/releases/Problems.ts"
import { type OpenRelease, type ReleaseHead, Releases } from "../../../services/site/releases/Releases.ts"
import * as Effect from "effect/Effect"
import { Document, Pin, pinIn, sameEdition } from "../../../services/site/model/Document.ts"
import * as Clock from "effect/Clock"

export const releaseSummaryOf = ({ release: { id, state }, revision, size }: ReleaseHead): ReleaseSummary => ({
  id,
  name: state.name,
  status: releaseStatusOf(state),
  version: revision,
  size,
  owner: state.owner,
  token: state.token ?? null,
  createdAt: timeOfId(id),
  scheduledAt: state.schedule?.at ?? null,
  holdReason: state.schedule?.held ? (state.schedule.reason ?? "") : null,
  published: state.published,
  undone: state.undone ?? null,
})

const documentOf = (
  { id, label }: Part,
  before: Document,
  after: Document,
  { edition, version }: Pin,
): ReleaseDocument => ({
  id,
  title: label,
  collection: before.collection,
  action: edition ? "publish" : "unpublish",
  url: (after.live ?? before.live ?? before.draft).path,
  version,
  newerDraft: edition !== null && !sameEdition(edition, before.draft),
  approvedBy: edition?.approval?.by ?? null,
})

const asJson = (state: object | null | undefined): Schema.Json => (state ?? null) as Schema.Json

const waiting = Effect.fnUntraced(function* (open: OpenRelease) {
  const at = Math.max(open.release.state.schedule?.at ?? 0, yield* Clock.currentTimeMillis)
  const plan = yield* planRelease(open, at)
  return {
    documents: open.documents.map(({ document, pin }, index) => {
      const { part, change } = plan.outcomes[index]!
      return documentOf(part, document.state, change.state, pin)
    }),
    changes: open.changes.map(({ pending: { state }, current }) => ({
      type: state.type,
      id: state.id,
      before: asJson(current?.state),
      after: state.state,
    })),
    problems: [...plan.problems, ...(yield* warningsOf(open, plan))],
  }
})

const done = Effect.fnUntraced(function* (id: string, runId: string) {
  const released = yield* (yield* Releases).releasedBy(runId)
  return {
    documents: released.filter(isDocument).flatMap(({ before, after, ...part }) => {
      const pin = before && pinIn(before, id)
      return pin && after ? documentOf(part, before, after, pin) : []
    }),
    changes: released.flatMap(({ type, id: changedId, before, after }) =>
      type === "document" ? [] : { type, id: changedId, before: asJson(before), after: asJson(after) },
    ),
    problems: changedSince(released),
  }
})

export const describeRelease = Effect.fn("describeRelease")(function* (id: string) {
  const open = yield* openRelease(id)
  const { published } = open.release.state
  const detail: ReleaseDetail = {
    ...releaseSummaryOf(open),
    ...(published ? yield* done(id, published.runId) : yield* waiting(open)),
  }
  return detail
}, retryOnConflict)
