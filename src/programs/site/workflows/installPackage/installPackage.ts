/** Installs a theme or a plugin. Nothing is written until the package has passed every check. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { uploadFolder } from "../../../../lib/site/backup/Files.ts"
import { step } from "../../../../services/platform/Steps.ts"
import { InstallPackage, PackageRefused } from "../../../../services/site/packages/InstallPackage.ts"
import { implementWorkflow } from "../../../platform/workflow.ts"
import { deleteFolder } from "../../backup/bucket.ts"
import { register, store, Verified, verify } from "./steps.ts"

/** A person is waiting, and a host that is down seldom comes back within minutes. */
const fetching = { errors: PackageRefused, retry: Schedule.exponential("1 second").pipe(Schedule.upTo({ times: 3 })) }

export const installPackage = implementWorkflow(
  InstallPackage,
  Effect.fn("installPackage")(function* (params) {
    const { source, grant } = params
    const verified = yield* step("download and verify", verify(params), { ...fetching, result: Verified })
    const archive = yield* step("write to R2", store(source, verified), { ...fetching, result: Schema.String })
    yield* step("register", register(verified, archive, grant), { errors: PackageRefused })
    if ("upload" in source) yield* step("tidy up", deleteFolder(uploadFolder(source.upload)))
    return Struct.pick(verified.manifest, ["id", "kind", "version"])
  }),
)
