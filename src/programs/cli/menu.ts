/** Commands are loaded when named, so that no command pays at start-up for the libraries of another. */
import * as Command from "effect/cli/Command"
import type * as HttpClient from "effect/http/HttpClient"
import type { Confirmation } from "../../services/cli/Confirmation.ts"
import type { Endpoints } from "../../services/cli/Endpoints.ts"
import type { Output } from "../../services/cli/Output.ts"
import type { Progress } from "../../services/cli/Progress.ts"

/** What a command may ask for. src/cli.ts provides each. */
export type CommandServices = Command.Environment | Confirmation | Endpoints | HttpClient.HttpClient | Output | Progress

type AnyCommand = Command.Command<string, never, unknown, unknown, CommandServices>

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
