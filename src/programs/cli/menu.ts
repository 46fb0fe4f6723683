/** Commands are loaded when named, so that no command pays at start-up for the libraries of another. */
import * as Command from "effect/cli/Command"
import type { SecureRandom } from "effect/crypto/SecureRandom"
import type * as HttpClient from "effect/http/HttpClient"
import type { Confirmation } from "../../services/cli/Confirmation.ts"
import type { Endpoints } from "../../services/cli/Endpoints.ts"
import type { LocalRuntime } from "../../services/cli/LocalRuntime.ts"
import type { Output } from "../../services/cli/Output.ts"
import type { Progress } from "../../services/cli/Progress.ts"
import type { Project } from "../../services/cli/Project.ts"
import type { Wrangler } from "../../services/cli/Wrangler.ts"

/** What a command may ask for. src/cli.ts provides each. */
export type CommandServices =
  | Command.Environment
  | Confirmation
  | Endpoints
  | HttpClient.HttpClient
  | LocalRuntime
  | Project
  | SecureRandom
  | Wrangler
  | Output
  | Progress

// oxlint-disable-next-line typescript/no-explicit-any -- Command is invariant in its name.
type AnyCommand = Command.Command<any, never, unknown, unknown, CommandServices>

/** Loads a command, given the words that follow its name. */
export type Loader = (words: ReadonlyArray<string>) => Promise<AnyCommand>

export const menu =
  (name: string, description: string, loaders: Readonly<Record<string, Loader>>): Loader =>
  async ([word, ...rest]) => {
    const all = Object.entries(loaders)
    const named = all.filter(([key]) => key === word)
    // Help, completions and "did you mean" need every command.
    const commands = await Promise.all((named.length > 0 ? named : all).map(([, load]) => load(rest)))
    return Command.make(name).pipe(Command.withDescription(description), Command.withSubcommands(commands))
  }
